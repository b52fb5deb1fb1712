"""The process that one sensor driver runs in. It ends when the sensor or the daemon is lost."""

from contextlib import closing, suppress
from pathlib import Path

from sensors.errors import SensorLost
from sensors.link import Link, LinkClosed
from sensors.packing import pack_recording
from sensors.plugins import SENSORS, load_driver
from sensors.recording import Medium

HEARTBEAT_S = 0.5


def serve(link: Link) -> None:
    job = link.receive()
    driver = load_driver(SENSORS, job["driver"])
    settings = driver.settings.model_validate(job["keys"], context={"folder": Path(job["folder"])})
    try:
        with closing(driver(settings, Medium(job["medium"]))) as sensor:
            link.send({})
            while True:
                frame = sensor.read(HEARTBEAT_S)
                if frame is None:
                    link.send({})
                    continue
                packed = frame.recording and pack_recording(frame.recording)
                link.send({"frame": vars(frame) | {"recording": packed}})
    except (SensorLost, OSError) as error:
        link.send({"lost": str(error)})


if __name__ == "__main__":
    with suppress(LinkClosed):
        serve(Link.to_parent())
