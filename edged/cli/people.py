from edged.cli.confirmation import print_confirmation
from edged.cli.options import ConfigOption, JsonOption, PersonArgument
from edged.cli.output import print_json, print_table


def people(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List who is enrolled."""
    from edged.config.load import load_config
    from edged.control.client import read
    from edged.operations.people import list_people

    listed = read(loaded := load_config(config), list_people)
    if as_json:
        print_json(listed)
        return
    rows = [
        [
            each["person"],
            each["name"],
            "revoked" if each["revoked"] else "active",
            ", ".join(each["groups"]),
            each["valid_until"] or "",
            ", ".join(each["cards"] + ["PIN"] * each["has_pin"]),
            ", ".join(f"{trait} ×{count}" for trait, count in each["samples"].items()),
        ]
        for each in listed
    ]
    header = ["person", "name", "status", "groups", "until", "cards", "samples"]
    if loaded.hub:
        header += ["lacks", "consent"]
        for row, each in zip(rows, listed, strict=True):
            row += [", ".join(each["lacks"]), each["consent"]]
    print_table(header, rows)


def revoke(person: PersonArgument, config: ConfigOption = None) -> None:
    """Refuse a person from now on. Their samples are kept."""
    _set_revoked(config, person, True)


def reinstate(person: PersonArgument, config: ConfigOption = None) -> None:
    """Undo a revocation."""
    _set_revoked(config, person, False)


def erase(person: PersonArgument, config: ConfigOption = None) -> None:
    """Destroy a person's samples, templates and name, and their link to the journal."""
    from edged.config.load import load_config
    from edged.control.client import call
    from edged.operations.people import erase_person

    print(f"Erased {call(loaded := load_config(config), erase_person, person)}.")
    print_confirmation(loaded, "applied")


def _set_revoked(config: ConfigOption, person: str, revoked: bool) -> None:
    from edged.config.load import load_config
    from edged.control.client import call
    from edged.operations.people import set_revoked

    id_ = call(loaded := load_config(config), set_revoked, person, revoked)
    print(f"{'Revoked' if revoked else 'Reinstated'} {id_}.")
    print_confirmation(loaded, "refuses" if revoked else "applied")
