"""Reads edged.toml and finds its drivers. Any key that nothing would read is an error."""

import re
import tomllib
import unicodedata
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from edged.config.model import Config, DriverTable
from edged.records.errors import BadInput
from edged.records.wording import suggestion
from edged.settings import Settings, explain
from sensors.contract import Output

SENSORS = "edged.sensors"
RELAYS = "edged.relays"
CONFIG_FILE = "edged.toml"
MAX_CHARACTERS = 1_000_000
_EXTRAS = {"freenect": "kinect", "gpiod": "gpio", "osdp": "osdp", "pymodbus": "modbus"}


def load_config(path: Path | None) -> Config:
    """Returns the checked config in a file or folder, by default the working folder."""
    path = path or Path()
    path = path / CONFIG_FILE if path.is_dir() else path
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise BadInput(f"more than {MAX_CHARACTERS:,} characters")
        context = {"folder": path.absolute().parent, "text": text}
        config = Config.model_validate(tomllib.loads(text), context=context)
        taken = {config.folder.resolve(): "the config"}
        _claim_folder(taken, config.gate.state_dir, "gate.state_dir")
        emptied: list[Path] = []
        for name, sensor in config.sensors.items():
            driver, settings = open_driver(config, SENSORS, sensor, f"sensors.{name}")
            if (driver.output(settings) is Output.CREDENTIALS) == bool(sensor.traits):
                problem = "a reader has no trait" if sensor.traits else "trait is missing"
                raise BadInput(f"sensors.{name}: {problem}")
            if folder := getattr(settings, "watched_folder", None):
                _claim_folder(taken, folder, f"sensors.{name}")
                if getattr(settings, "delete_decided", False):
                    emptied.append(folder.resolve())
        for inner, user in taken.items():
            if outer := next((each for each in emptied if each in inner.parents), None):
                raise BadInput(
                    f"{taken[outer]} needs a folder of its own, since delete_decided empties it;"
                    f" move that of {user} out of {outer}"
                )
        if config.door:
            driver, _ = open_driver(config, RELAYS, config.door, "door")
            if config.door.board_inputs and not driver.has_inputs:
                raise BadInput(f"door.inputs: {config.door.driver} has no inputs; use gpio")
            if driver.takes_cards and config.door.inputs.keys() & {"exit", "fire"}:
                raise BadInput("door.inputs: wire exit and fire to the panel itself")
    except FileNotFoundError:
        raise BadInput(f"no config at {path}; give --config, or run `edged init DIR`") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: save the file as UTF-8") from None
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error, Config)}") from None
    except RecursionError:
        raise BadInput(f"{path}: its brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: {error}{_typography(text, error)}") from None
    except (ValueError, BadInput) as error:
        raise BadInput(f"{path}: {error}") from None
    return config


def _typography(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Returns advice if the error is at a typographic space or quote, which looks right."""
    place = re.search(r"line (\d+), column (\d+)", str(error))
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f"; retype the {unicodedata.name(found, 'mark').lower()}"


def _claim_folder(taken: dict[Path, str], folder: Path, user: str) -> None:
    """Refuses a shared folder, since a sensor's files are decided on and may be deleted."""
    if (owner := taken.setdefault(folder.resolve(), user)) != user:
        raise BadInput(f"{user} needs a folder of its own; {folder} is that of {owner}")


def driver_names(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def load_driver(group: str, name: str) -> Any:
    """Returns the driver's class. A vendor's library loads only when it is chosen."""
    return entry_points(group=group)[name].load()


def open_driver(
    config: Config, group: str, table: DriverTable, title: str = ""
) -> tuple[Any, Settings]:
    """Returns the driver's class and its checked settings, without opening the device."""
    try:
        driver = load_driver(group, table.driver)
    except KeyError:
        hint = suggestion(table.driver, driver_names(group))
        raise BadInput(f"{title}: unknown driver {table.driver!r}; {hint}") from None
    except ImportError as error:
        extra = _EXTRAS.get(error.name or "")
        needs = f"edged's `{extra}` extra" if extra else error.name
        raise BadInput(f"{title}: driver {table.driver!r} needs {needs} installed") from None
    model: type[Settings] = driver.settings
    try:
        return driver, model.model_validate(table.driver_keys, context={"folder": config.folder})
    except ValidationError as error:
        raise BadInput(f"{title}: {explain(error, model, also=type(table))}") from None
