"""A gate's decision latency with nobody at its console, and under each kind of work there.

python -m tests.benchmarks.console [ROUNDS]        of 12 visits under each load
"""

import http.cookiejar
import os
import re
import statistics
import sys
import tempfile
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from edged.config.load import load_config
from edged.control.client import call
from tests.rig import people
from tests.rig.broker import Mosquitto, await_port
from tests.rig.console import PASSWORD, serve_console, user
from tests.rig.gate import Gate

TRAITS = ("skeleton", "thermal_face", "mmw_body")
ROUNDS, VISITS = 5, 12
JOURNAL_ENTRIES = 20_000
NEWCOMER = 50


class Browser:
    def __init__(self, url, folder):
        self._url = url
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        )
        self._samples = [
            (trait, people.save(folder, NEWCOMER, visit, trait))
            for trait in TRAITS
            for visit in range(3)
        ]
        self._take_token()
        self.post("login", user="olga", password=PASSWORD)
        self._take_token()

    def _take_token(self):
        self._token = re.search(r'"csrf_token" value="(.*?)"', self.get(""))[1]

    def get(self, path):
        return self._opener.open(self._url + path).read().decode()

    def post(self, path, **fields):
        """Returns the path that it leads to."""
        boundary, body = encode_multipart({"csrf_token": self._token, **fields})
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        with self._opener.open(urllib.request.Request(self._url + path, body, kind)) as answer:
            return answer.url.removeprefix(self._url)

    def watch(self):
        self.get("")
        time.sleep(0.4)

    def search(self):
        for path in "", "events?what=door_forced", "people":
            self.get(path)

    def enrol(self):
        draft = self.post("enrol/again?id=newcomer")
        for trait, file in self._samples:
            with file.open("rb") as content:
                self.post(f"{draft}/upload", trait=trait, files=FileStorage(content, file.name))
        self.post(draft, replace="yes")


# How many browsers, and what each does over and over.
LOADS = {
    "nobody": (0, None),
    "3 watching Live": (3, Browser.watch),
    "4 searching": (4, Browser.search),
    "enrolling": (1, Browser.enrol),
    "forecasting": (1, lambda browser: browser.post("health/admission")),
    "verifying the journal": (1, lambda browser: browser.post("health/journal")),
}


def visits_ms(gate, browser, browsers, act):
    done = threading.Event()

    def browse():
        while not done.is_set():
            act(browser)

    with ThreadPoolExecutor() as pool:
        browsing = [pool.submit(browse) for _ in range(browsers)]
        try:
            taken = [visit_ms(gate, seed) for seed in range(VISITS)]
        finally:
            done.set()
    for each in browsing:
        each.result()
    return taken


def visit_ms(gate, seed):
    files = [gate.sample(seed, trait=trait) for trait in TRAITS]
    before_ms = processor_ms(gate)
    time.sleep(0.3)
    moves = [(f, gate.folder / trait / f.name) for trait, f in zip(TRAITS, files, strict=True)]
    latency_ms = gate.decide(lambda: [a.rename(b) for a, b in moves])["latency_ms"]
    return latency_ms, processor_ms(gate) - before_ms


def processor_ms(gate):
    """The daemon's own. Unlike latency, it says little about what else the machine is doing."""
    fields = Path(f"/proc/{gate.process.pid}/stat").read_text().rpartition(")")[2].split()
    return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fill_journal(site):
    with site.database.transaction():
        for _ in range(JOURNAL_ENTRIES):
            site.journal.event("backed_up", roster_version=1)
    site.journal.mark_published(site.journal.epoch, site.journal.head)
    site.journal.store_published(site.journal.head)


def main(folder, rounds=ROUNDS):
    with Mosquitto(folder / "broker") as broker, Gate(folder / "gate", broker) as gate:
        gate.configure(TRAITS)
        port = serve_console(gate.config)
        user(gate.config, "add", "olga", "--role", "operator")
        gate.enroll_residents(TRAITS)
        gate.edged("person", "add", "newcomer")
        call(load_config(gate.config), fill_journal)
        gate.start()
        await_port(port)
        browser = Browser(f"http://127.0.0.1:{port}/", folder)
        browser.enrol()  # the console loads its methods
        taken = {name: [] for name in LOADS}
        for _ in range(rounds):
            for name, load in LOADS.items():
                taken[name] += visits_ms(gate, browser, *load)
    for name, each in taken.items():
        latencies, used = zip(*each, strict=True)
        median, p95 = statistics.median(latencies), statistics.quantiles(latencies, n=20)[-1]
        print(
            f"{name:<24} median {median:.0f} ms, 95% {p95:.0f} ms;"
            f" the daemon used {statistics.mean(used):.0f} ms a visit"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        main(Path(made), *map(int, sys.argv[1:]))
