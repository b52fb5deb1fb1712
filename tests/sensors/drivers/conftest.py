import pytest


@pytest.fixture
def plug(request, short_pauses):
    """Makes a stand-in device, which is put away with every sensor that was opened on it."""

    def plugged(kind):
        device = kind(request)
        request.addfinalizer(device.close)
        return device

    return plugged
