"""Tells a form's first submission from a double click or a reload."""

import threading
from collections import deque
from collections.abc import Hashable

_REMEMBERED = 256


class Once:
    def __init__(self) -> None:
        self._seen: deque[Hashable] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()

    def is_first(self, form: Hashable) -> bool:
        with self._lock:
            if is_first := form not in self._seen:
                self._seen.append(form)
            return is_first
