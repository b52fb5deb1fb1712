from edged.config.load import load_config
from edged.site.site import own_site
from tests.rig.fleet import HubProcess
from tests.rig.waiting import eventually


def test_a_running_hub_keeps_its_journal_within_its_size(tmp_path, broker):
    with HubProcess(tmp_path / "hub", broker) as hub:
        with (hub.folder / "edged.toml").open("a") as config:
            config.write("\n[journal]\nmax_megabytes = 0.1\n")
        with own_site(load_config(hub.folder)) as site, site.database.transaction():
            for _ in range(2000):
                site.journal.event("something")
        hub.start()
        eventually(lambda: hub.edged("events", "--verify", "--json").json()["size_bytes"] <= 1e5)
        assert "that expired" in hub.edged("events", "--verify").out
        assert hub.edged("events", "--json").json()[-1]["event"] == "journal_expired"
