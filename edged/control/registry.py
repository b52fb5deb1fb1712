"""Lists the operations that the control socket may call, and those that a hub may at a gate."""

from collections.abc import Callable
from typing import Any

from edged.enrollment.capture import begin_capture, end_capture, next_capture, working_sensors
from edged.enrollment.enroll import enroll
from edged.operations import accounts, fleet, gates, status
from edged.operations.access_history import rights_on
from edged.operations.backup import back_up, confirm_roster, restore
from edged.operations.events import journal_head, read_journal, summarise_journal
from edged.operations.gate_templates import extract_lent, make_templates
from edged.operations.groups import (
    list_groups,
    remove_group,
    set_group,
    set_holidays,
    undefined_groups,
)
from edged.operations.identify import identify
from edged.operations.people import erase_person, set_revoked
from edged.operations.people_import import import_people
from edged.operations.rights import reset_passback, set_rights
from edged.operations.status import daemon_health, is_clock_trusted

Operation = Callable[..., Any]


_FOR_A_HUB: list[Operation] = [extract_lent]
_FOR_BOTH: list[Operation] = [begin_capture, end_capture, next_capture, working_sensors]
_FOR_THE_SOCKET: list[Operation] = [
    *(accounts.add_account, accounts.change_account, accounts.remove_account),
    *(accounts.list_accounts, accounts.note_action),
    *(status.command_own_door, status.present_state, status.sensor_previews),
    *(gates.add_gate, gates.replace_gate, gates.remove_gate, gates.rotate_keys),
    *(fleet.fleet_status, fleet.unconfirmed_gates, fleet.order_lockdown, fleet.run_at_gate),
    *(gates.forget_gate, fleet.await_wipes, fleet.leave_hubs_lockdown),
    *(back_up, restore, confirm_roster, import_people, rights_on, gates.hub_signing_pem),
    *(enroll, identify, make_templates),
    *(set_rights, set_revoked, erase_person, reset_passback),
    *(list_groups, set_group, remove_group, undefined_groups, set_holidays),
    *(journal_head, read_journal, summarise_journal),
    *(daemon_health, is_clock_trusted),
]
OPERATIONS = {each.__name__: each for each in _FOR_THE_SOCKET + _FOR_BOTH}
REMOTE_OPERATIONS = {each.__name__: each for each in _FOR_A_HUB + _FOR_BOTH}
