"""Defines `doctor`, which runs the diagnostics in turn."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edged.cli.client import call, load_config
from edged.cli.options import ConfigOption, JsonOption
from edged.cli.output import print_json
from edged.records.errors import OperatorError

if TYPE_CHECKING:
    from edged.config.model import Config
    from edged.diagnostics.findings import Finding

DAEMON_WAIT_S = 15


def doctor(
    config: ConfigOption = None,
    as_json: JsonOption = False,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="How long to watch the devices.")
    ] = 5,
) -> None:
    """Try the sensors, the relay, the broker and the clock, and name the fix for each fault."""
    from edged.diagnostics.findings import Status

    findings = []
    for finding in _findings(load_config(config), seconds):
        findings.append(finding)
        if not as_json:
            print(f"{finding.status:<8} {finding.check}: {finding.detail}", flush=True)
            for path in finding.snapshots:
                print(f"{'':<8} saved {path}")
    is_sound = all(finding.status is not Status.FAULT for finding in findings)
    if as_json:
        print_json({"ok": is_sound, "findings": [asdict(finding) for finding in findings]})
    raise typer.Exit(0 if is_sound else 1)


def _findings(config: "Config", seconds: float) -> Iterator["Finding"]:
    from edged.control.client import read
    from edged.diagnostics import findings as checks
    from edged.diagnostics.devices import device_findings
    from edged.operations import status
    from edged.site.site import DaemonRunning, own_site

    yield checks.broker_finding(config)
    try:
        with own_site(config):
            if sys.stderr.isatty():
                print(f"Watching for {seconds:g} s: show a card or a sample now.", file=sys.stderr)
            yield from device_findings(config, seconds)
    except DaemonRunning:
        if (health := _daemon_health(config)) is None:
            yield checks.fault_finding("daemon", "does not answer; restart it")
            return
        yield from checks.daemon_findings(config, health)
    yield checks.clock_finding(call(config, status.is_clock_trusted))
    for forecast in read(config, status.forecast_admission):
        yield checks.admission_finding(*forecast)


def _daemon_health(config: "Config") -> dict[str, Any] | None:
    """Asks in a thread, since a frozen daemon accepts the connection and never answers."""
    from edged.operations.status import daemon_health

    answers = []

    def ask() -> None:
        with suppress(OperatorError):
            answers.append(call(config, daemon_health))

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(DAEMON_WAIT_S)
    return answers[0] if answers else None
