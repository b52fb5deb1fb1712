"""What going back to a backup would undo, on the store that it was made from."""

from collections.abc import Collection
from datetime import datetime

from edged.operations.site import Site
from edged.records.errors import BadInput
from edged.records.person import Person
from edged.records.plural import count_people
from edged.store.backup import Backup

_IDS_NAMED = 5


def refuse_unless_harmless(site: Site, backup: Backup) -> None:
    """Harmless means that it drops nobody and gives nobody a right back."""
    roster, saved = site.roster, backup.people()
    groups, saved_groups = roster.groups(), backup.groups()
    have_holidays_changed = roster.holidays() != backup.holidays()
    altered = {
        name
        for name, group in saved_groups.items()
        if group != groups.get(name) or (group.hours and have_holidays_changed)
    }
    dropped, regaining = [], []
    for surrogate, now in roster.by_surrogate().items():
        if now.revoked:
            continue
        if (then := saved.get(surrogate)) is None:
            dropped.append(now.id)
        elif not then.revoked:
            # On a lone gate, someone whom no defined group confines may enter at any time.
            is_freed = now.groups and groups and not (then.groups and saved_groups)
            if _had_more(then, now, altered) or (is_freed and not site.config.hub):
                regaining.append(now.id)
    effects = {
        "drop {} enrolled since": dropped,
        "give earlier cards, PINs, groups or hours back to {}": regaining,
    }
    if said := [text.format(_named(ids)) for text, ids in effects.items() if ids]:
        raise BadInput(f"restoring would {', and '.join(said)}; nothing changed, --yes goes ahead")


def _had_more(then: Person, now: Person, altered_groups: Collection[str]) -> bool:
    return (
        any(card not in now.cards for card in then.cards)
        or any(name not in now.groups or name in altered_groups for name in then.groups)
        or then.pin not in (None, now.pin)
        or then.factors != now.factors
        or (then.valid_from or datetime.min) < (now.valid_from or datetime.min)
        or (then.valid_until or datetime.max) > (now.valid_until or datetime.max)
    )


def _named(ids: list[str]) -> str:
    more = ["..."] * (len(ids) > _IDS_NAMED)
    return f"{count_people(len(ids))} ({', '.join(sorted(ids)[:_IDS_NAMED] + more)})"
