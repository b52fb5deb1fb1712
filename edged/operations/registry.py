"""The operations that a daemon performs for its control socket."""

from edged.operations.calls import Operation
from edged.operations.enroll import enroll
from edged.operations.events import journal_head, read_journal, summarise_journal, verify_journal
from edged.operations.groups import list_groups, remove_group, set_group, set_holidays
from edged.operations.identify import identify
from edged.operations.people import erase_person, list_people, set_revoked
from edged.operations.rights import reset_passback, set_rights

_ALL: list[Operation] = [
    enroll,
    erase_person,
    identify,
    journal_head,
    list_people,
    read_journal,
    set_revoked,
    list_groups,
    remove_group,
    reset_passback,
    set_group,
    set_holidays,
    set_rights,
    summarise_journal,
    verify_journal,
]
OPERATIONS = {operation.__name__: operation for operation in _ALL}
