"""Collects pictures of a method's intermediate steps."""

from collections.abc import Callable
from dataclasses import dataclass, field

from edged.vision.arrays import Array


@dataclass(frozen=True)
class Trace:
    wanted: bool = False
    pictures: list[tuple[str, Array]] = field(default_factory=list)

    def picture(self, title: str, draw: Callable[[], Array]) -> None:
        """Keeps what `draw` gives, grey of any range or 8-bit RGB, if pictures are wanted."""
        if self.wanted:
            self.pictures.append((title, draw()))


NO_TRACE = Trace()
