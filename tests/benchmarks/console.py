"""A gate's decision latency with nobody at its console, with people watching, and under a flood.

python -m tests.benchmarks.console
"""

import http.cookiejar
import re
import statistics
import tempfile
import threading
import time
import urllib.parse
import urllib.request
from pathlib import Path

from tests.rig import people
from tests.rig.broker import Mosquitto
from tests.rig.console import PASSWORD, await_port, serve_console, user
from tests.rig.gate import Gate

TRAITS = ("skeleton", "thermal_face", "mmw_body")
ROUNDS, VISITS = 5, 12
# Browsers, each one's pause in seconds, and the pages that it asks for.
LOADS = {
    "nobody": (0, 0, []),
    "3 watching Live": (3, 0.4, [""]),
    "4 asking without pause": (4, 0, ["", "events", "people"]),
}


def logged_in(url):
    browser = urllib.request.build_opener(
        urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    )
    token = re.search(r'"csrf_token" value="(.*?)"', browser.open(url).read().decode())[1]
    form = {"csrf_token": token, "user": "vic", "password": PASSWORD}
    browser.open(url + "login", urllib.parse.urlencode(form).encode()).read()
    return browser


def latencies_ms(gate, browser, url, browsers, pause_s, paths):
    done = threading.Event()

    def browse():
        while not done.wait(pause_s):
            for path in paths:
                browser.open(url + path).read()

    threads = [threading.Thread(target=browse) for _ in range(browsers)]
    for thread in threads:
        thread.start()
    taken = []
    for visit in range(VISITS):
        files = [people.save(gate.folder / "staging", visit, trait=trait) for trait in TRAITS]
        time.sleep(0.3)
        moves = [(f, gate.folder / trait / f.name) for trait, f in zip(TRAITS, files, strict=True)]
        taken.append(gate.decide(lambda m=moves: [a.rename(b) for a, b in m])["latency_ms"])
    done.set()
    for thread in threads:
        thread.join()
    return taken


def main(folder):
    with Mosquitto(folder / "broker") as broker, Gate(folder / "gate", broker) as gate:
        gate.configure(TRAITS)
        port = serve_console(gate.config)
        user(gate.config, "add", "vic")
        gate.enroll_residents(TRAITS)
        gate.start()
        await_port(port)
        browser = logged_in(url := f"http://127.0.0.1:{port}/")
        taken = {name: [] for name in LOADS}
        for _ in range(ROUNDS):
            for name, load in LOADS.items():
                taken[name] += latencies_ms(gate, browser, url, *load)
    for name, each in taken.items():
        p95 = statistics.quantiles(each, n=20)[-1]
        print(f"{name:<24} median {statistics.median(each):.0f} ms, 95% {p95:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        main(Path(made))
