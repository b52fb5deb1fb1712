"""Reads a table of people, and brings the roster into line with it: all of it, or nothing."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, cast

from edged.evaluation.table import Table
from edged.operations.people import NONE, Rights, with_rights
from edged.records.change import Change
from edged.records.dates import DateOrder, year_first
from edged.records.errors import BadInput
from edged.records.person import Person, is_placeholder, parse_card, parse_id
from edged.records.wording import suggestion
from edged.site.site import Site

_CLEARED_IF_EMPTY = ("factors", "valid_from", "valid_until", "consent")
COLUMNS = ("name", "groups", "cards", *_CLEARED_IF_EMPTY, "active", "revoked")
_KNOWN = ("person", *COLUMNS)
_OTHER_NAMES = {
    "group": "groups",
    "card": "cards",
    "from": "valid_from",
    "to": "valid_until",
    "until": "valid_until",
    "valid_to": "valid_until",
}
_DATES = {"valid_from", "valid_until"}
_YES, _NO = {"yes", "y", "true", "1"}, {"no", "n", "false", "0"}
_ACTIVE, _INACTIVE = {"active", "enabled"}, {"inactive", "disabled", "revoked"}
_INACTIVE |= {"left", "suspended", "terminated"}
_RIGHTS = ("groups", "cards", "factors", "valid_from", "valid_until")
# A line's number, its cells, and the column in which the file stops without a line break.
Line = tuple[int, Mapping[str, str], str | None]


class ImportResult(TypedDict):
    added: list[str]
    changed: list[str]
    revoked: list[str]
    absent: list[str]  # from the file, and left as they were
    still_revoked: list[str]  # in the file, which never lifts a revocation


class _Previewed(Exception):
    """Rolls the import back, once the store has had its chance to object."""


def read_lines(
    file: Path, dates: DateOrder | None, maps: list[str], ignore: list[str]
) -> list[Line]:
    """Reads the table in the command's own process, given its --map and --ignore options."""
    mapped = dict(map(_parse_map, maps))
    id_titles = [title for title, name in mapped.items() if name == "person"] or ["person"]
    table = Table(file, list(dict.fromkeys([*id_titles, *mapped])))
    titles = _titles(file, table.header, mapped, {title.strip().lower() for title in ignore})
    lines: list[Line] = []
    for row in table.rows([*titles.values()], strict=True):
        cells = {name: row.cells[title] for name, title in titles.items()}
        if dates:
            cells |= {name: year_first(cells[name], dates) for name in _DATES & cells.keys()}
        unended = next((name for name, title in titles.items() if title == row.unended), None)
        lines.append((row.line, cells, unended))
    if not lines:
        raise BadInput(f"{file}: it lists nobody")
    return lines


def _parse_map(typed: str) -> tuple[str, str]:
    title, _, column = (part.strip() for part in typed.lower().rpartition("="))
    if not title:
        raise BadInput(f"--map {typed!r} should be TITLE=COLUMN, as in 'End Date=valid_until'")
    if (name := _column(column)) not in _KNOWN:
        raise BadInput(f"--map {typed!r}: unknown column; {suggestion(name, _KNOWN)}")
    return title, name


def _column(title: str) -> str:
    name = re.sub(r"[\s-]+", "_", title)
    return _OTHER_NAMES.get(name, name)


def _titles(
    file: Path, header: list[str], mapped: dict[str, str], ignored: set[str]
) -> dict[str, str]:
    """Returns the file's own title for each column. One left unread might be what bars someone."""
    titles: dict[str, str] = {}
    unknown = []
    for title in filter(None, header):
        if title in ignored and title in mapped:
            raise BadInput(f"the column {title!r} is both mapped and ignored; choose one")
        if title in ignored:
            continue
        if (name := mapped.get(title) or _column(title)) not in _KNOWN:
            unknown.append(title)
        elif titles.setdefault(name, title) != title:
            both = f"{title!r} and {titles[name]!r}"
            raise BadInput(f"{file}: {both} mean the same column; --ignore one of them")
    if unknown:
        raise BadInput(
            f"{file}: unknown column {', '.join(map(repr, unknown))}; give --ignore TITLE or "
            f"--map TITLE=COLUMN for each ({suggestion(_column(unknown[0]), COLUMNS)})"
        )
    if "person" not in titles:
        raise BadInput(f"{file}: no column is left for the ids; give --map TITLE=person")
    return titles


def import_people(
    site: Site, lines: list[Line], revoke_absent: bool, preview: bool
) -> ImportResult:
    site.roster.check_writable()
    with suppress(_Previewed), site.database.transaction():
        before = {person.id: person for person in site.roster.people()}
        after, inactive = _listed(site, lines, before)
        absent = [each for id_, each in before.items() if id_ not in after and not each.revoked]
        added = [replace(after[id_], revoked=id_ in inactive) for id_ in after if id_ not in before]
        changed = [each for id_, each in after.items() if before.get(id_, each) != each]
        leaving = [*inactive.values(), *(absent if revoke_absent else [])]
        revoked = [replace(each, revoked=True) for each in leaving]
        for action, people in ("changed", changed), ("added", added), ("revoked", revoked):
            if people:
                site.roster.apply(Change(site.roster.version + 1, action, tuple(people)))
        if preview:
            raise _Previewed
    return ImportResult(
        added=[each.id for each in added],
        changed=[each.id for each in changed],
        revoked=[each.id for each in revoked],
        absent=[] if revoke_absent else [each.id for each in absent],
        still_revoked=[id_ for id_, each in after.items() if each.revoked],
    )


def _listed(
    site: Site, lines: list[Line], before: Mapping[str, Person]
) -> tuple[dict[str, Person], dict[str, Person]]:
    """Returns everyone in the file with their new rights, and those whom it newly revokes."""
    spelt = {_loosely(id_): id_ for id_ in before}
    after: dict[str, Person] = {}
    inactive = {}
    for number, cells, unended in lines:
        try:
            if (id_ := parse_id(cells["person"])) in after:
                raise BadInput(f"{id_} is listed twice")
            if id_ not in before:
                _check_spelling(id_, spelt.get(_loosely(id_)))
            person = before.get(id_) or Person(id_)
            after[id_] = with_rights(site, person, _rights(site, person, cells))
            # Some spreadsheets end a whole file without a line break, so that alone is no fault.
            stored = getattr(person, unended) if unended and unended in _RIGHTS else None
            if stored and stored != getattr(after[id_], str(unended)):
                raise BadInput(
                    f"the file may have been cut short in {unended!r}; "
                    "if it is whole, end it with a line break"
                )
            if _is_inactive(cells) and not person.revoked:
                inactive[id_] = after[id_]
        except BadInput as error:
            raise BadInput(f"line {number}: {error}") from None
    return after, inactive


def _is_inactive(cells: Mapping[str, str]) -> bool:
    is_inactive = False
    for column, barring in ("active", _NO), ("revoked", _YES):
        word = cells.get(column, "active").lower()
        if word not in _YES | _NO | _ACTIVE | _INACTIVE:
            raise BadInput(f"{column} should be yes or no, not {cells[column]!r}")
        is_inactive |= word in barring | _INACTIVE
    return is_inactive


def _check_spelling(id_: str, alike: str | None) -> None:
    """Refuses an id that a spreadsheet has rewritten, which would revoke the real one."""
    if not any(map(str.isalnum, id_)):
        raise BadInput(f"{id_!r} is not a person's id; remove that line")
    if alike:
        raise BadInput(f"{id_} is new, but {alike} exists; format the column as text")
    if re.fullmatch(r"\d+[.,]0+|\d(?:[.,]\d+)?E\+\d+|\d{1,3}(?:,\d{3})+", id_):
        raise BadInput(f"the id {id_} has been turned into a number; format the column as text")


def _loosely(id_: str) -> str:
    return id_.casefold().lstrip("0")


def _rights(site: Site, person: Person, cells: Mapping[str, str]) -> Rights:
    """Returns the rights in a row. An empty cell clears the value."""
    cleared = {key: cells[key] or NONE for key in _CLEARED_IF_EMPTY if key in cells}
    rights = cast(Rights, cleared | ({"name": cells["name"]} if "name" in cells else {}))
    if (typed := cells.get("groups")) is not None:
        is_one = typed in site.roster.groups()
        groups = [parse_id(each, "group") for each in ([typed] if is_one else _items(typed, ";|,"))]
        rights |= {"join": groups, "leave": [each for each in person.groups if each not in groups]}
    if (typed := cells.get("cards")) is not None:
        real = [each for each in _items(typed, ";|") if not is_placeholder(each)]
        if any(re.search(r"\d *, *\d|\d{3} +\d|\d +\d{3}", each) for each in real):
            raise BadInput(f"cards {typed!r}: write FACILITY:NUMBER, and put ; between cards")
        cards = [parse_card(each) for each in real]
        gone = [each for each in person.cards if each not in cards]
        rights |= {"add_cards": cards, "remove_cards": gone}
    return rights


def _items(cell: str, separators: str) -> list[str]:
    return [each for each in re.split(f"[{separators}\n]", cell) if each.strip()]
