"""A hub and gates with real stores and keys, joined by lists instead of a broker."""

import random
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from unittest import mock

from edged.config.load import load_config
from edged.daemon.gate.hub_link import HubLink
from edged.daemon.gate.monitor import Monitor
from edged.daemon.hub.assembly import GatesLink
from edged.fleet.gate.follower import Follower, GateProfile
from edged.fleet.gate.timing import Freshness
from edged.fleet.hub.sync import Hub
from edged.mqtt.connection import Connection
from edged.operations import gates
from edged.records.change import Change
from edged.records.person import Person
from edged.records.trait import Trait
from edged.signing.envelope import Refused
from edged.site.site import Site
from edged.site.state_folder import connect_to_daemon, make_state_dir
from edged.store.database import Database
from edged.store.files import write_secrets
from tests.rig.commands import edged
from tests.rig.waiting import eventually

BODY, RETINA = "mmw_body/default/1/", "retina/default/1/"


def open_site(folder, is_durable=False, is_linked=False):
    config = load_config(folder)
    make_state_dir(config.gate.state_dir)
    database = Database(config.gate.state_dir)
    if not is_durable:
        database.run("PRAGMA synchronous = OFF")
    fleet = config.fleet if is_linked else None
    return Site(config, database, freshness=fleet and Freshness(fleet, database, time.monotonic()))


def write_gate(folder, files, extra=""):
    write_secrets(folder / "keys", files["keys"])
    (folder / "edged.toml").write_text(files["config"] + extra)
    return folder


class PaperGate:
    def __init__(self, folder, traits, zone):
        self.folder, self.traits, self.zone, self.stamps = folder, traits, zone, ()
        self.site = None
        self.restart()

    def restart(self):
        if self.site:
            self.site.database.close()
        self.site = site = open_site(self.folder)
        self.name, self.roster = site.config.gate.id, site.roster
        profile = GateProfile(self.name, self.traits, self.stamps, self.zone, site.config.text)
        self.follower = Follower(
            site.config.fleet, profile, site.database, site.journal, site.roster
        )

    def receive(self, payload, now_s, send=lambda report: None):
        return self.follower.receive(payload, now_s, send)

    def holds(self):
        roster = self.roster
        return {
            person.id: (person, {s: roster.packed_features(d) for s, d in digests.items()})
            for person in roster.people()
            for digests in [roster.digests(person.id)]
        }


class PaperFleet:
    def __init__(self, folder):
        self.folder, self.gates, self.now_s = folder, {}, 1_800_000_000.0
        self.random = random.Random(0)
        gates.init_hub(folder / "hub", "127.0.0.1:1883", None)
        self.site = None
        self.restart()

    def restart(self):
        if self.site:
            self.site.database.close()
        self.site = site = open_site(self.folder / "hub")
        self.roster = site.roster
        self.hub = Hub(site.config.hub, site.database, site.journal, site.roster)

    def close(self):
        for each in [self, *self.gates.values()]:
            each.site.database.close()

    def add_gate(self, name, traits=(Trait.MMW_BODY,), zone=None, extra=""):
        folder = write_gate(self.folder / name, gates.add_gate(self.site, name), extra)
        self.gates[name] = PaperGate(folder, traits, zone)
        return self.gates[name]

    def enrol(self, *ids, groups=("everywhere",), size=40, **more):
        people = [replace(self.roster.person(i) or Person(i), groups=groups, **more) for i in ids]
        features = {i: {s: self.random.randbytes(size) for s in (BODY, RETINA)} for i in ids}
        self.roster.apply(Change(self.roster.version + 1, "enrolled", tuple(people), features))

    def tick(self, seconds=0.01):
        self.now_s += seconds
        return self.now_s

    def updates(self):
        return list(iter(lambda: self.hub.next_update(self.tick(), True), None))

    def ask(self, gate):
        """The hub's answer to a fresh report, not yet delivered."""
        gate.follower.pace.report_now()
        self.hub.receive(gate.name, gate.follower.report(self.tick()), self.now_s)
        return dict(self.updates())[gate.name]

    def exchange(self, gate):
        return gate.receive(self.ask(gate), self.tick())

    def settle(self, *configured, hurry=True):
        """Runs until nobody has anything to say. Returns all that travelled."""
        configured = {gate.name: gate for gate in configured or self.gates.values()}
        travelled = []

        def report_to_hub(name, report):
            travelled.append(report)
            self.hub.receive(name, report, self.now_s)

        for gate in configured.values() if hurry else ():
            gate.follower.pace.report_now()
        for _ in range(1000):
            before = len(travelled)
            for name, gate in configured.items():
                if report := gate.follower.report(self.tick(1e-4)):
                    report_to_hub(name, report)
            for name, payload in self.updates():
                if name in configured:
                    travelled.append(payload)
                    with suppress(Refused):
                        configured[name].receive(
                            payload, self.tick(1e-4), partial(report_to_hub, name)
                        )
            if len(travelled) == before:
                return travelled
        raise AssertionError("they never stop talking")

    def should_hold(self, gate):
        """Worked out without the hub's own view."""
        roster, held = self.roster, {}
        opens = {n for n, g in roster.groups().items() if not g.gates or gate.name in g.gates}
        for person in roster.people():
            if groups := tuple(g for g in person.groups if g in opens or g == "everywhere"):
                features = {
                    stamp: roster.packed_features(digest)
                    for stamp, digest in roster.digests(person.id).items()
                    if stamp.split("/")[0] in gate.traits
                }
                held[person.id] = replace(person, name="", consent="", groups=groups), features
        return held


class HubProcess:
    """`edged hub run`, and commands on its config."""

    def __init__(self, folder, broker, *options):
        self.folder, self.process = folder, None
        ran = edged("hub", "init", folder, "--broker", f"127.0.0.1:{broker.port}", *options)
        assert ran.status == 0, ran

    def edged(self, *words):
        return edged(*words, "--config", self.folder / "edged.toml")

    def confirmed(self, *words):
        out = self.edged(*words).out
        return "Not yet" not in out and out

    def adopt(self, gate, fleet_keys=""):
        """Makes a lone test gate one of this hub's, with its sensors and door."""
        devices = "[sensors." + gate.config.read_text().partition("[sensors.")[2]
        gate.config.unlink()
        ran = self.edged("hub", "add-gate", gate.name, "--out", gate.folder)
        assert ran.status == 0, ran
        gate.config.write_text(gate.config.read_text() + fleet_keys + devices)

    def start(self):
        command = [sys.executable, "-m", "edged", "hub", "run", "--config", self.folder]
        self.process = subprocess.Popen(command)

        def answers():
            assert self.process.poll() is None
            connection = connect_to_daemon(self.folder / "state")
            return connection and not connection.close()

        eventually(answers)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()


def start_linked(site, threads, stack):
    """A hub's or a gate's sync on a real connection, without sensors, a door or a process."""
    connection = Connection(site.config.mqtt, site.config.gate.id)
    stack.callback(connection.close)
    if site.config.hub:
        link = GatesLink(site, connection)
    else:
        link = HubLink(site, Monitor(site, connection), connection, mock.Mock(), mock.Mock())
    threads.start(site.config.gate.id, link.run)
    connection.open()
    return connection
