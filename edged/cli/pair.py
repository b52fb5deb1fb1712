from typing import Annotated

import typer

from edged.cli.options import ConfigOption
from edged.records.errors import BadInput


def pair(
    name: Annotated[str, typer.Argument(help="A reader's name under [sensors], or 'door'.")],
    config: ConfigOption = None,
) -> None:
    """Agree on a secure-channel key with a new OSDP device. Stop the gate first."""
    from edged.config.drivers import RELAYS, SENSORS
    from edged.config.load import load_config, open_driver
    from edged.config.model import DriverTable
    from edged.records.spelling import suggestion
    from edged.site.state_folder import make_state_dir
    from edged.store.files import write_secret

    loaded = load_config(config)
    tables: dict[str, tuple[str, DriverTable]] = (
        {"door": (RELAYS, loaded.door)} if loaded.door else {}
    )
    tables |= {sensor: (SENSORS, table) for sensor, table in loaded.sensors.items()}
    if name not in tables:
        raise BadInput(f"the config has no {name!r}; {suggestion(name, list(tables))}")
    group, table = tables[name]
    driver, settings = open_driver(loaded, group, table)
    if not hasattr(driver, "pair"):
        raise BadInput(f"{name}: the driver {table.driver!r} has no key to agree on")
    make_state_dir(loaded.gate.state_dir)
    driver.pair(settings, write_secret)
    print(f"Paired {name}. Keep a copy of the key file: without it the device has to be reset.")
