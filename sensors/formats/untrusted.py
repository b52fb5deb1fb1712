"""Unpacks MessagePack from a peer that has not proved who it is."""

from itertools import count
from typing import Any

import msgpack

_MOST_ITEMS = 32  # in one array or map: the joints of a body
_LONGEST_TEXT = 256


def unpack_untrusted(packed: bytes, most_containers: int) -> Any:
    """Unpacks, or raises ValueError. Containers count, as one byte sent takes sixty to hold."""
    made = count(1)

    def counted(container: object) -> object:
        if next(made) > most_containers:
            raise ValueError("too many arrays and maps")
        return container

    return msgpack.unpackb(
        packed,
        list_hook=counted,
        object_hook=counted,
        max_array_len=_MOST_ITEMS,
        max_map_len=_MOST_ITEMS,
        max_str_len=_LONGEST_TEXT,
        max_ext_len=0,
    )
