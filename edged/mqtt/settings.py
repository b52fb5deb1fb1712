"""Defines the settings in the [mqtt] table."""

import ipaddress
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from edged.settings import ConfigPath, Settings


class MqttSettings(Settings):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=1883, ge=1, le=65535)
    protocol: Literal["5", "3.1.1", 5] = "5"
    username: str | None = None
    password_file: ConfigPath | None = None
    tls: bool | None = None  # by default, for every broker that is not on loopback
    ca_file: ConfigPath | None = None
    cert_file: ConfigPath | None = None
    key_file: ConfigPath | None = None

    @field_validator("host")
    @classmethod
    def _can_be_looked_up(cls, host: str) -> str:
        try:
            host.encode("idna")
        except UnicodeError:
            raise ValueError(f"{host!r} is not a host name") from None
        return host

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        if self.password_file and not self.username:
            raise ValueError("password_file needs a username")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs a cert_file")
        return self

    @property
    def uses_tls(self) -> bool:
        if self.tls is not None:
            return self.tls
        return bool(self.ca_file or self.cert_file) or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
