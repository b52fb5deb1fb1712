"""What can go wrong between a device or file and a frame."""

OUT_OF_MEMORY = "not enough memory; give smaller samples, or allow edged more"
# How OpenCV, C++ and the loader of a library say it; they raise no MemoryError.
_NO_MEMORY = ("Insufficient memory", "std::bad_alloc", "failed to map segment")


def is_out_of_memory(error: Exception) -> bool:
    """Returns whether an error, of any library, means that memory ran out."""
    return isinstance(error, MemoryError) or any(each in str(error) for each in _NO_MEMORY)


def one_line(text: str) -> str:
    """So that a file's name or content cannot forge a line of a log, or steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.splitlines()))


class OneLine(Exception):
    """Its message is safe to print, whatever it quotes."""

    def __str__(self) -> str:
        return one_line(super().__str__())


class BadRecording(OneLine):
    """A file holds no recording of the kind asked for. The message is one line naming the cause."""


class SensorLost(OneLine):
    """The device or feed is gone; opening it again later may work."""
