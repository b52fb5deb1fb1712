"""Checks a camera's address, and says how much of it a log may show."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, PositiveFloat

SCHEMES = ("rtsp", "http")


def _device(typed: Any) -> str:
    text = str(typed).strip()
    if text.isdecimal():
        return f"/dev/video{int(text)}"
    if not text.startswith("/"):
        raise ValueError("expected a video device such as /dev/video0, or its number")
    return text


def _device_or_url(typed: Any) -> str:
    """Returns the checked address. No message quotes it, because it may hold a password."""
    text = str(typed).strip()
    if text.isdecimal() or text.startswith("/"):
        return _device(text)
    scheme, _, rest = text.partition("://")
    if scheme.lower() not in SCHEMES:
        raise ValueError("expected rtsp://…, http://…, a device such as /dev/video0, or its number")
    try:
        url = urlsplit(text)
        is_sound = url.hostname and url.port != 0 and text.count("@") == url.netloc.count("@")
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ValueError("not a valid URL; in a password write / ? # @ as %2F %3F %23 %40")
    return f"{scheme.lower()}://{rest}"


Device = Annotated[str, BeforeValidator(_device)]
CameraAddress = Annotated[str, BeforeValidator(_device_or_url)]
Pinhole = tuple[PositiveFloat, PositiveFloat, float, float]  # fx, fy, cx, cy in pixels


def is_device(source: str) -> bool:
    return source.startswith("/")


def redacted(source: str) -> str:
    """Returns only the host of a URL, as some makes take the password in the path or the query."""
    if is_device(source):
        return source
    url = urlsplit(source)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
