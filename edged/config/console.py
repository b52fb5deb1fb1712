"""Defines the settings of the [console] table."""

import ssl
from typing import Self
from urllib.parse import urlsplit

from pydantic import field_validator, model_validator

from edged.mqtt.settings import is_loopback
from edged.settings import ConfigPath, Settings


class ConsoleSettings(Settings):
    listen: str = "127.0.0.1:8080"
    cert_file: ConfigPath | None = None
    key_file: ConfigPath | None = None

    @field_validator("listen")
    @classmethod
    def _is_an_address(cls, listen: str) -> str:
        _address(listen)
        return listen

    @model_validator(mode="after")
    def _no_password_crosses_a_network_in_clear(self) -> Self:
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("cert_file and key_file go together")
        if not (self.cert_file or is_loopback(self.address[0])):
            raise ValueError(f"{self.listen} is not on loopback, so set cert_file and key_file")
        return self

    def check_certificate(self) -> None:
        """Raises OSError unless the certificate and key, if set, are a readable, matching pair."""
        if not self.cert_file:
            return
        try:
            # With no password given, OpenSSL would ask the terminal for an encrypted key's.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            pair = f"{self.cert_file} and {self.key_file}"
            raise OSError(
                f"{pair} should be a readable, matching pair in PEM ({error.strerror})"
            ) from None

    @property
    def address(self) -> tuple[str, int]:
        return _address(self.listen)

    @property
    def url(self) -> str:
        return f"{'https' if self.cert_file else 'http'}://{self.listen}/"


def _address(listen: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{listen}")
        if parts.hostname and parts.port and parts.netloc == listen and "@" not in listen:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise ValueError('should be HOST:PORT, as in "127.0.0.1:8080"')
