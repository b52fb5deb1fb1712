"""Defines `doctor`, which runs the diagnostics in turn."""

from dataclasses import asdict
from typing import Annotated

import typer

from edged.cli.client import load_config
from edged.cli.options import ConfigOption, JsonOption
from edged.cli.output import print_json


def doctor(
    config: ConfigOption = None,
    as_json: JsonOption = False,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="How long to watch the devices.")
    ] = 5,
) -> None:
    """Try the sensors, the relay, the broker and the clock, and name the fix for each fault."""
    from edged.diagnostics.devices import all_findings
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
