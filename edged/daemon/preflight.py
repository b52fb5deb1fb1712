"""All that can be tried of a config beside a running gate: no device, port or store is opened."""

from edged.config.model import Config
from edged.daemon.warm_up import warm_up
from edged.mqtt.client import make_client
from edged.traits.catalog import Catalog


def preflight(config: Config) -> None:
    """Raises BadInput or OSError. It leaves the kernels compiled, for the start that follows."""
    make_client(config.mqtt)
    if config.console:
        config.console.check_certificate()
    traits = {trait for sensor in config.sensors.values() for trait in sensor.traits}
    warm_up(Catalog(config.traits, config.recognition.fusion), traits)
