"""Runs the `edged` command. Exit status: 0 done or accepted, 1 rejected, 2 any error."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable

import typer

from edged.cli.roster.people import (
    erase,
    group_app,
    holidays,
    people,
    person_app,
    reinstate,
    reset_passback,
    revoke,
)
from edged.cli.roster.people_import import import_people
from edged.cli.roster.samples import enroll, identify
from edged.cli.site.backup import backup, confirm_roster, restore
from edged.cli.site.door import hold_open, key, lockdown, normal, unlock
from edged.cli.site.events import events
from edged.cli.site.gate import doctor, init, pair, run
from edged.cli.site.hub import hub_app
from edged.cli.site.users import user_app
from edged.cli.trials.demo import bench, demo, simulate_app
from edged.cli.trials.evaluate import evaluate
from edged.records.errors import NeedsForce, OperatorError
from sensors.errors import OUT_OF_MEMORY, is_out_of_memory, one_line

_OBJECTS_A_COLLECTION = 50_000

app = typer.Typer(
    help="A biometric gate controller.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: list[Callable[..., None]] = [
    *(demo, init, doctor, bench, run, events, evaluate),
    *(enroll, identify, people, revoke, reinstate, erase, holidays, reset_passback),
    *(import_people, backup, restore, confirm_roster),
    *(unlock, lockdown, hold_open, normal, key, pair),
]
for command in _COMMANDS:
    app.command()(command)
app.add_typer(hub_app, name="hub")
app.add_typer(person_app, name="person")
app.add_typer(group_app, name="group")
app.add_typer(user_app, name="user")
app.add_typer(simulate_app, name="simulate")


def main() -> None:
    # The matrices are small: BLAS threads would only spin against the gate's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; searching them takes a fifth of a light command.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot show
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="edged", standalone_mode=False))
    except typer.TyperException as error:
        cause = error.format_message()
    except NeedsForce as error:
        cause = f"{error}; if that is wrong, add --force"
    except (OperatorError, OSError) as error:
        cause = str(error)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        cause = OUT_OF_MEMORY
    print("edged:", one_line(cause), file=sys.stderr)
    sys.exit(2)
