"""Makes the state folder, and reaches the daemon that owns it by its socket."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOCKET_FILE = "control.sock"


def make_state_dir(state_dir: Path) -> None:
    state_dir.mkdir(parents=True, exist_ok=True)
    state_dir.chmod(0o700)


@contextmanager
def socket_address(state_dir: Path) -> Iterator[str]:
    """Yields a short name for the socket, since an address holds only 107 bytes."""
    folder = os.open(state_dir, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET_FILE}"
    finally:
        os.close(folder)


def is_daemon_running(state_dir: Path) -> bool:
    if connection := connect_to_daemon(state_dir):
        connection.close()
    return connection is not None


def connect_to_daemon(state_dir: Path) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        with socket_address(state_dir) as address:
            connection.connect(address)
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        connection.close()
        return None
    return connection
