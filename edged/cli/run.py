import sys
from typing import Annotated

import typer

from edged.cli.options import ConfigOption
from edged.cli.output import progress_bars


def run(
    config: ConfigOption = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only check the config and state; compile.")
    ] = False,
) -> None:
    """Run the gate until it is stopped. SIGHUP reloads its config."""
    from edged.config.load import load_config
    from edged.daemon.gate.assembly import running_gate
    from edged.daemon.service.lifecycle import Service, preflight

    if check:
        preflight(loaded := load_config(config))
        print("The config is good" + " for `edged hub run`" * bool(loaded.hub) + ".")
    elif failure := Service(config, running_gate, progress_bars).run():
        sys.exit(f"edged: {failure}")
