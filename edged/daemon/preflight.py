"""All that can be tried of a config beside a running gate: it opens no device or port."""

from edged.config.model import Config
from edged.daemon.warm_up import warm_up
from edged.fleet.follower import gate_keys
from edged.mqtt.client import make_client
from edged.operations.site import check_store
from edged.traits.catalog import Catalog


def preflight(config: Config) -> None:
    """Raises BadInput or OSError. It leaves the kernels compiled, for the start that follows."""
    check_store(config)
    if config.fleet:
        gate_keys(config.fleet)
    make_client(config.mqtt)
    if config.console:
        config.console.check_certificate()
    traits = {trait for sensor in config.sensors.values() for trait in sensor.traits}
    warm_up(Catalog(config.traits, config.recognition.fusion), traits)
