"""Tracks for how long one sensor has been seeing the same person."""

CROWD_S = 0.3  # a second person seen for less is a tracker's phantom or a flash of noise


class Track:
    def __init__(self, dropout_s: float) -> None:
        """Takes someone who vanishes for up to `dropout_s` to be the same person still."""
        self.began_s: float | None = None
        self._dropout_s = dropout_s
        self._empty_s: float | None = None
        self._crowded_s: float | None = None

    def note(self, now_s: float, people: int, is_another: bool) -> bool:
        """Returns whether a new track begins. Whoever remains of a crowd may be any of them."""
        if not people:
            self._empty_s = now_s if self._empty_s is None else self._empty_s
            if now_s - self._empty_s >= self._dropout_s:
                self.began_s = self._crowded_s = None
            return False
        was_crowd = self._crowded_s is not None and now_s - self._crowded_s >= CROWD_S
        is_new = self.began_s is None or (people == 1 and (is_another or was_crowd))
        if is_new:
            self.began_s = now_s
        if people == 1 or self._crowded_s is None:
            self._crowded_s = now_s if people > 1 else None
        self._empty_s = None
        return is_new
