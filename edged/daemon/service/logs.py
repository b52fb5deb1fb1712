"""The log goes to standard error, or with its EDGED_ fields to the journal if that is listening."""

import logging
import os
from contextlib import suppress


def start_logging(gate: str) -> None:
    handler: logging.Handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(message)s"
    if _stderr_is_the_journal():
        with suppress(ImportError):
            from systemd.journal import JournalHandler

            handler = JournalHandler(SYSLOG_IDENTIFIER="edged", EDGED_GATE=gate)
        layout = "%(message)s"
    logging.basicConfig(format=layout, handlers=[handler])
    logging.getLogger("edged").setLevel(logging.INFO)


def fields(**values: object) -> dict[str, str]:
    """Returns a log call's `extra`. It must name no person: `erase` cannot reach the log."""
    return {f"EDGED_{name.upper()}": str(value) for name, value in values.items()}


def _stderr_is_the_journal() -> bool:
    stream = os.fstat(2)
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
