"""Runs an enrolment desk, which is a gate's sensors and lane without door, readers or broker."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from edged.config.model import Config
from edged.control.server import Control
from edged.daemon.gate.decider import Decider
from edged.daemon.gate.door_link import DoorLink
from edged.daemon.gate.monitor import Monitor
from edged.daemon.gate.sensor_link import Deliveries, sensor_child
from edged.daemon.service.threads import Threads
from edged.daemon.service.warm_up import warm_up
from edged.mqtt.connection import Connection
from edged.site.capture_lease import CaptureLease
from edged.site.site import Site, own_store


@contextmanager
def running_desk(config: Config) -> Iterator[None]:
    """Serves operations as a daemon does. Raises DaemonRunning if there is one to ask instead."""
    sensors = {name: table for name, table in config.sensors.items() if table.traits}
    config = config.model_copy(update={"door": None, "sensors": sensors})
    with ExitStack() as stack:
        lease = CaptureLease(lambda: monitor.working_sensors(), is_desk=True)
        site = Site(config, stack.enter_context(own_store(config)), capture_lease=lease)
        threads = Threads()
        stack.callback(threads.stop)
        warm_up(site.gallery_cache.catalog, config.sensed_traits)
        unopened = Connection(config.mqtt, config.gate.id)
        monitor: Monitor = Monitor(site, unopened)
        deliveries = Deliveries(threads.stopping)
        deliveries.open()
        door = DoorLink(site, monitor, unopened, deliveries.put)
        children = {name: sensor_child(config, name, monitor, deliveries.put) for name in sensors}
        threads.start("decider", Decider(site, monitor, door, children, deliveries).run)
        for name, child in children.items():
            threads.start(f"sensor {name}", child.run)
        for child in children.values():
            child.tried.wait()
        threads.start("control", Control(site).run)
        yield
