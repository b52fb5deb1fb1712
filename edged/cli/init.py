import json
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from edged.records.errors import BadInput
from edged.records.spelling import parse_trait

_NO_DOOR = "# Without a door"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    trait: Annotated[str, typer.Option(help="What the files in the inbox show.")] = "mmw_body",
    relay: Annotated[
        Path | None, typer.Option(metavar="PORT", help="The serial port of an LCUS relay.")
    ] = None,
    console: Annotated[
        bool, typer.Option("--console", help="Serve the web console on this machine.")
    ] = False,
) -> None:
    """Write DIR/edged.toml for a gate that watches DIR/inbox."""
    from edged.config.load import CONFIG_FILE

    starter = resources.files("edged.config").joinpath("starter.toml").read_text()
    starter = starter.replace("TRAIT", parse_trait(trait))
    if console:
        starter = starter.replace("# [console]\n# listen", "[console]\nlisten")
    if relay:
        port = json.dumps(str(relay.absolute()), ensure_ascii=False)  # a TOML string too
        door = f'[door]\ndriver = "lcus"\nport = {port}\nunlock_seconds = 3\n'
        starter = starter[: starter.index(_NO_DOOR)] + door
    config, inbox = folder / CONFIG_FILE, folder / "inbox"
    if config.exists():
        raise BadInput(f"{config} already exists")
    if inbox.exists() and any(inbox.iterdir()):
        raise BadInput(f"{inbox} already holds files, and the gate deletes what arrives there")
    inbox.mkdir(mode=0o700, parents=True, exist_ok=True)
    config.write_text(starter, encoding="utf-8")
    steps = "Enrol someone" if relay else "Set its [door], enrol someone"
    print(f"Wrote {config}. {steps}, then: edged run --config {config}")
