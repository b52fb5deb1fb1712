"""Defines `init`, `pair`, `doctor` and `run`, which set up, check and start a gate."""

import json
import sys
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from edged.cli.client import load_config
from edged.cli.options import ConfigOption, JsonOption
from edged.cli.output import print_json, progress_bars
from edged.records.errors import BadInput
from edged.records.wording import parse_trait, suggestion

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


def pair(
    name: Annotated[str, typer.Argument(help="A reader's name under [sensors], or 'door'.")],
    config: ConfigOption = None,
) -> None:
    """Agree on a secure-channel key with a new OSDP device. Stop the gate first."""
    from edged.config.load import RELAYS, SENSORS, open_driver
    from edged.site.state_folder import make_state_dir
    from edged.store.files import write_secret

    loaded = load_config(config)
    tables = {"door": loaded.door, **loaded.sensors} if loaded.door else loaded.sensors
    if name not in tables:
        raise BadInput(f"the config has no {name!r}; {suggestion(name, list(tables))}")
    group, table = SENSORS if name in loaded.sensors else RELAYS, tables[name]
    driver, settings = open_driver(loaded, group, table)
    if not hasattr(driver, "pair"):
        raise BadInput(f"{name}: the driver {table.driver!r} has no key to agree on")
    make_state_dir(loaded.gate.state_dir)
    driver.pair(settings, write_secret)
    print(f"Paired {name}. Keep a copy of the key file: without it the device has to be reset.")


def run(
    config: ConfigOption = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only check the config and state; compile.")
    ] = False,
) -> None:
    """Run the gate until it is stopped. SIGHUP reloads its config."""
    from edged.daemon.gate.assembly import running_gate
    from edged.daemon.service.lifecycle import Service, preflight

    if check:
        preflight(loaded := load_config(config))
        print("The config is good" + " for `edged hub run`" * bool(loaded.hub) + ".")
    elif failure := Service(config, running_gate, progress_bars).run():
        sys.exit(f"edged: {failure}")


def doctor(
    config: ConfigOption = None,
    as_json: JsonOption = False,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="How long to watch the devices.")
    ] = 5,
) -> None:
    """Try the sensors, the relay, the broker and the clock, and name the fix for each fault."""
    from edged.diagnostics.doctor import all_findings
    from edged.diagnostics.findings import Status

    findings = []
    for finding in all_findings(load_config(config), seconds):
        findings.append(finding)
        if not as_json:
            print(f"{finding.status:<8} {finding.check}: {finding.detail}", flush=True)
            for path in finding.snapshots:
                print(f"{'':<8} saved {path}")
    is_sound = all(finding.status is not Status.FAULT for finding in findings)
    if as_json:
        print_json({"ok": is_sound, "findings": [asdict(finding) for finding in findings]})
    raise typer.Exit(0 if is_sound else 1)
