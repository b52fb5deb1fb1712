"""Decides which updates a gate believes. It does no I/O, and time is an argument.

An update is taken only if
- it is signed by a key that the fleet's root endorsed, and no newer key is known;
- it answers a nonce that this process issued lately, so a recording is worthless;
- it is later than every update taken before it;
- it continues from exactly where the gate stands, and never leads to an older version.
"""

from edged.fleet.protocol.messages import SyncPosition, Update
from edged.signing.envelope import Endorsement, Envelope, Refused, Route, SealingKey

# The network alone can cause these, by delaying or repeating a message.
HARMLESS = frozenset({"stale", "repeated", "out_of_order"})


class Trust:
    """Remembers a gate's recent nonces, and checks updates against them."""

    def __init__(self, route: Route, key: SealingKey, nonce_life_s: float) -> None:
        self._route = route
        self._key = key
        self._nonce_life_s = nonce_life_s
        self._issued_s: dict[bytes, float] = {}
        self._newest = (float("-inf"), 0.0)  # of the updates taken: when asked for, and when sent

    def issue(self, nonce: bytes, now_s: float) -> None:
        oldest_s = now_s - self._nonce_life_s
        self._issued_s = {each: at for each, at in self._issued_s.items() if at >= oldest_s}
        self._issued_s[nonce] = now_s

    def check(
        self, payload: bytes, position: SyncPosition, known: Endorsement | None, now_s: float
    ) -> tuple[Update, Endorsement, float]:
        """Returns the update, its key's endorsement and when it was asked for, or raises Refused.

        The hub said all this no earlier than that.
        """
        envelope = Envelope.parse(payload, self._route)
        endorsement = self._endorsed(envelope.endorsement, known)
        update = Update.unpacked(envelope.open(self._route, endorsement.key, self._key))
        asked_s = self._issued_s.get(update.nonce, float("-inf"))
        if now_s - asked_s > self._nonce_life_s:
            raise Refused("stale")
        if (asked_s, update.sent_s) <= self._newest:
            raise Refused("repeated")
        if update.follows != position:
            raise Refused("out_of_order")
        if update.reaches.version < position.version:
            raise Refused("older")
        self._newest = asked_s, update.sent_s
        return update, endorsement, asked_s

    def _endorsed(self, shown: Endorsement | None, known: Endorsement | None) -> Endorsement:
        if shown is None or not (shown == known or shown.is_by(self._route.root)):
            raise Refused("bad_signature")
        if known and shown != known and shown.serial <= known.serial:
            raise Refused("retired_key")
        return shown
