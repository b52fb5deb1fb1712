"""When a gate next reports, and how much it asks for. Time is an argument."""

FIRST_RETRY_S = 1.0
# An answer should take about this long, because a revocation may queue behind it.
BRISK_S = 0.3
FEWEST_FEATURES, MOST_FEATURES = 8, 512


class Pace:
    def __init__(self, heartbeat_s: float) -> None:
        self.batch_size = 2 * FEWEST_FEATURES  # packed features to ask for at once
        self._heartbeat_s = heartbeat_s
        self._retry_s = FIRST_RETRY_S
        self._due_s = self._sent_s = float("-inf")
        self.is_waiting = False

    def is_due(self, now_s: float, has_news: bool) -> bool:
        return now_s >= self._due_s or (has_news and not self.is_waiting)

    def sent(self, now_s: float) -> None:
        if self.is_waiting:
            self._retry_s = min(2 * self._retry_s, self._heartbeat_s)
        self.is_waiting, self._sent_s = True, now_s
        self._due_s = now_s + min(self._retry_s, self._heartbeat_s)

    def answered(self, asked_s: float, now_s: float, brought_features: bool) -> None:
        if brought_features:
            wanted = 2 * self.batch_size if now_s - asked_s < BRISK_S else self.batch_size // 2
            self.batch_size = min(max(wanted, FEWEST_FEATURES), MOST_FEATURES)
        if asked_s == self._sent_s:
            self.is_waiting, self._retry_s = False, FIRST_RETRY_S
            self._due_s = asked_s + self._heartbeat_s

    def hurry(self) -> None:
        """There is more to fetch, or something to confirm."""
        self.is_waiting, self._due_s = False, float("-inf")

    def nudge(self) -> None:
        """The hub or the broker is back. Anyone can claim that, so it cannot cause a flood."""
        self._due_s = min(self._due_s, self._sent_s + FIRST_RETRY_S)
