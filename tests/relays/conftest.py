from tests.sensors.drivers.conftest import plug  # noqa: F401
