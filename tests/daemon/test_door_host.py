"""Any sequence of orders, inputs and faults at the door process, judged by the relay alone."""

from collections import deque
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from edged.access.door import GRANT_LIFE_S, HOLD_STEP_S, Door, Grant, Mode
from edged.access.settings import DoorSettings
from edged.daemon.workers import door_host
from edged.daemon.workers.messages import DoorEvent, SetMode
from edged.relays.contract import Polled

UNLOCK_S, POLL_S, SLOWEST_S = 0.7, 0.1, 0.2
SLACK_S = POLL_S + 2 * SLOWEST_S + 1e-6


class World:
    """The process's clock, link, relay and wiring in one. Time passes only in their calls."""

    def __init__(self):
        self.now_s, self.lag_s = 100.0, 0
        self.orders, self.told, self.is_daemon_reading = deque(), [], True
        self.is_on, self.is_broken, self.switched_on = False, False, []
        self.inputs = {"contact": False, "exit": False, "fire": False}

    def monotonic(self):
        return self.now_s

    def ready(self, timeout_s):
        self.now_s += 0 if self.orders else timeout_s
        return bool(self.orders)

    def receive(self):
        return self.orders.popleft()

    def offer(self, message):
        self.told += [message] * self.is_daemon_reading
        return self.is_daemon_reading

    def unlock(self, seconds, card):
        assert 0 < seconds <= max(UNLOCK_S, HOLD_STEP_S) + 1e-6
        began_s = self.now_s
        self._switch(True)
        self.switched_on.append(began_s)

    def lock(self):
        self._switch(False)

    def _switch(self, is_on):
        self.now_s += self.lag_s
        if self.is_broken:
            raise OSError("unplugged")
        self.is_on = is_on

    def poll(self):
        return Polled(is_on=self.is_on)

    def levels(self, *_):
        return dict(self.inputs)

    def objection(self, card):
        return None

    def has_reader(self):
        return False


class DoorProcess(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World()
        self.patch = mock.patch.object(door_host, "time", self.world)
        self.patch.start()
        self.made_s = {}  # of each grant, by its seq
        self.may_be_on_until_s = 0

    def teardown(self):
        self.patch.stop()

    @initialize(kind=st.sampled_from(["door", "turnstile"]), lag_s=st.sampled_from([0, SLOWEST_S]))
    def build(self, kind, lag_s):
        self.settings, self.world.lag_s = DoorSettings(kind=kind, unlock_seconds=UNLOCK_S), lag_s
        self.start(Mode.NORMAL)

    def start(self, mode):
        """As `serve` does: locked first, and with nothing of its predecessor's."""
        world = self.world
        world.is_broken = world.is_on = False
        world.orders.clear()
        self.mode = mode
        self.host = door_host.DoorHost(world, Door(self.settings, mode), world, world)
        self.turn()

    def turn(self):
        was_held = self.is_held
        try:
            self.host.take_turn(POLL_S)
        except OSError:
            self.start(Mode.LOCKDOWN if self.mode is Mode.LOCKDOWN else Mode.NORMAL)
        if was_held:
            self.allow(0)
        is_allowed = self.world.now_s <= self.may_be_on_until_s + SLACK_S
        assert is_allowed or not self.world.is_on

    @property
    def is_held(self):
        return self.mode is Mode.HOLD_OPEN or self.world.inputs["fire"]

    def allow(self, seconds):
        self.may_be_on_until_s = max(self.may_be_on_until_s, self.world.now_s + seconds)

    @rule(turns=st.sampled_from([1, 3, 30]))
    def wait(self, turns):
        for _ in range(turns):
            self.turn()
        assert self.world.is_on or not (self.is_held and turns > 1)

    @rule(lag_s=st.sampled_from([0, 0, 0.9, 1.1, -5]))
    def grant(self, lag_s):
        seq = len(self.made_s) + 1
        self.made_s[seq] = made_s = self.world.now_s - lag_s
        if 0 <= lag_s <= GRANT_LIFE_S and self.mode is not Mode.LOCKDOWN:
            self.allow(GRANT_LIFE_S - lag_s + UNLOCK_S)
        self.world.orders.append(Grant(made_s, {"decision_seq": seq}))
        self.turn()

    @rule(mode=st.sampled_from(Mode))
    def command(self, mode):
        self.mode = mode
        self.world.orders.append(SetMode(mode, self.world.now_s))
        self.turn()

    @rule(name=st.sampled_from(["contact", "exit", "fire"]))
    def toggle(self, name):
        self.world.inputs[name] ^= True
        if name == "exit" and self.world.inputs[name]:
            self.allow(SLACK_S + GRANT_LIFE_S + UNLOCK_S)
        self.turn()

    @rule()
    def freeze_or_thaw_the_daemon(self):
        self.world.is_daemon_reading ^= True

    @rule()
    def unplug_the_relay(self):
        self.world.is_broken = True

    @rule()
    def switch_the_relay_on_by_itself(self):
        self.world.is_on = True
        self.turn()

    @invariant()
    def each_grant_has_one_outcome_at_most_and_unlocked_is_true(self):
        events = [each for each in self.world.told if isinstance(each, DoorEvent)]
        told = [each for each in events if "decision_seq" in each.details]
        outcomes = [each.details["decision_seq"] for each in told if each.name != "passed"]
        assert len(outcomes) == len({*outcomes})
        for each in told:
            if each.name == "unlocked":
                made_s = self.made_s[each.details["decision_seq"]]
                earliest_s, latest_s = made_s - HOLD_STEP_S, made_s + GRANT_LIFE_S + 1e-6
                assert any(earliest_s <= on_s <= latest_s for on_s in self.world.switched_on)


TestDoorProcess = DoorProcess.TestCase
TestDoorProcess.settings = settings(
    max_examples=100, stateful_step_count=40, deadline=None, derandomize=True, database=None
)
