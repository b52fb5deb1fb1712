from pathlib import Path
from typing import Annotated

import typer

from edged.cli.describe import describe
from edged.cli.options import ConfigOption, JsonOption, parse_samples
from edged.cli.output import print_json
from edged.records.errors import BadInput


def identify(
    samples: Annotated[list[str], typer.Argument(metavar="TRAIT=PATH...")],
    claim: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Compare with this person alone.")
    ] = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw each step of the match.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what the gate would decide about one visit, without opening the door."""
    from edged.cli.recordings import offer
    from edged.config.load import load_config
    from edged.control.client import call
    from edged.operations import identify as operation

    loaded = load_config(config)
    offered = [offer(trait, path) for trait, path in parse_samples(samples)]
    result = call(loaded, operation.identify, offered, claim, explain is not None)
    decision = result["decision"]
    if explain and result["explanation"]:
        explain.touch(mode=0o600)
        explain.write_bytes(result["explanation"])
    if problems := decision.get("problems"):
        raise BadInput(" | ".join(problems.values()))
    if as_json:
        print_json(decision)
    else:
        print(describe(decision))
    raise typer.Exit(0 if decision["decision"] == "accept" else 1)
