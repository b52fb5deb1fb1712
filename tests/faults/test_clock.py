from tests.rig.soak import YEAR_S
from tests.rig.waiting import eventually


def test_a_clock_that_jumps_neither_holds_the_door_nor_expires_the_journal(gate):
    gate.configure(unlock_seconds=1)
    gate.issue_cards([1])
    gate.start()
    for offset_s in (-40 * YEAR_S, 30 * YEAR_S):
        gate.let_in(1)
        gate.faults.clock_offset_s = offset_s
        eventually(lambda: not gate.relay.is_on)
    gate.show_until(1, lambda: any(each["time"] > "2050" for each in gate.decisions))
    eventually(lambda: gate.edged("lockdown").status == 0)
    assert gate.edged("events", "--verify", "--json").json()["expired"] == 0
