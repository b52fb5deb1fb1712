"""An enrolment desk: a gate's sensors and lane, without its door, readers or broker."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from edged.config.model import Config
from edged.control.server import Control
from edged.daemon.gate.decider import Decider
from edged.daemon.gate.door_link import DoorLink
from edged.daemon.gate.entrance import Entrance
from edged.daemon.gate.monitor import Monitor
from edged.daemon.gate.sensor_link import sensor_child
from edged.daemon.service.threads import Threads
from edged.daemon.service.warm_up import warm_up
from edged.mqtt.connection import Connection
from edged.site.site import own_site


@contextmanager
def running_desk(config: Config) -> Iterator[None]:
    """Serves operations as a daemon does. Raises DaemonRunning if there is one to ask instead."""
    sensors = {name: table for name, table in config.sensors.items() if table.traits}
    config = config.model_copy(update={"door": None, "sensors": sensors})
    with ExitStack() as stack:
        site = stack.enter_context(own_site(config))
        threads = Threads()
        stack.callback(threads.stop)
        capture_lease = site.capture_lease
        capture_lease.is_desk = True
        warm_up(site.gallery_cache.catalog, {t for table in sensors.values() for t in table.traits})
        unopened = Connection(config.mqtt, config.gate.id)
        monitor = Monitor(site, unopened)
        entrance = Entrance(site, monitor, DoorLink(site, monitor, unopened))
        decider = Decider(site, monitor, entrance, threads.stopping)
        children = [sensor_child(config, name, monitor, decider.deliver) for name in sensors]
        threads.start("decider", decider.run)
        for name, child in zip(sensors, children, strict=True):
            threads.start(f"sensor {name}", child.run)
        for child in children:
            child.tried.wait()
        capture_lease.working = monitor.working_sensors()
        threads.start("control", Control(site).run)
        yield
