from edged.cli.options import ConfigOption, JsonOption, PersonArgument
from edged.cli.output import print_json, print_table


def people(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List who is enrolled."""
    from edged.config.load import load_config
    from edged.operations.calls import call
    from edged.operations.people import list_people

    listed = call(load_config(config), list_people)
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
    print_table(["person", "name", "status", "groups", "until", "cards", "samples"], rows)


def revoke(person: PersonArgument, config: ConfigOption = None) -> None:
    """Refuse a person from now on. Their samples are kept."""
    print(f"Revoked {_set_revoked(config, person, True)}.")


def reinstate(person: PersonArgument, config: ConfigOption = None) -> None:
    """Undo a revocation."""
    print(f"Reinstated {_set_revoked(config, person, False)}.")


def erase(person: PersonArgument, config: ConfigOption = None) -> None:
    """Destroy a person's samples, templates and name, and their link to the journal."""
    from edged.config.load import load_config
    from edged.operations.calls import call
    from edged.operations.people import erase_person

    print(f"Erased {call(load_config(config), erase_person, person)}.")


def _set_revoked(config: ConfigOption, person: str, revoked: bool) -> str:
    from edged.config.load import load_config
    from edged.operations.calls import call
    from edged.operations.people import set_revoked

    return call(load_config(config), set_revoked, person, revoked)
