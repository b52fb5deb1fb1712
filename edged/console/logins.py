"""Tracks who is logged in and who must wait to try again. All of it ends with the process."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from edged.access.throttle import Throttle
from edged.operations.accounts import Account
from edged.operations.passwords import hash_password, is_password

SESSION_S = 12 * 3600
# Each allows so many failures at once, and then one attempt in so many seconds.
FROM_AN_ADDRESS = 5, 30
FOR_A_USER = 10, 30
_MOST_ADDRESSES = 10_000


class SlowDown(Exception):
    """There were too many failures, so the password was not even tried."""


@dataclass(frozen=True)
class Session:
    user: str
    account: Account = field(repr=False)  # as it was at the login
    ends_s: float


class Logins:
    """Checks passwords, throttles failures by address and by user, and keeps the sessions."""

    def __init__(self) -> None:
        self._sessions: dict[str, Session] = {}
        self._by_address: dict[str, Throttle] = defaultdict(lambda: Throttle(*FROM_AN_ADDRESS))
        self._by_user: dict[str | None, Throttle] = defaultdict(lambda: Throttle(*FOR_A_USER))
        self._familiar: set[tuple[str, str]] = set()  # users, and where they have logged in from
        self._nobodys_hash = hash_password(secrets.token_hex())
        self._trying = threading.Lock()  # a hash takes 64 MB

    def log_in(
        self, user: str, password: str, address: str, accounts: Mapping[str, Account], now_s: float
    ) -> str | None:
        """Returns a session's token, or None for a wrong name or password, which take as long."""
        account = accounts.get(user)
        with self._trying:
            if len(self._by_address) > _MOST_ADDRESSES:
                self._by_address.clear()
            throttles = [self._by_address[address]]
            # Guessing at a name must not lock its owner out of their own desk.
            if (user, address) not in self._familiar:
                throttles.append(self._by_user[user if account else None])
            if not all(throttle.allows(now_s) for throttle in throttles):
                raise SlowDown
            hashed = account["password_hash"] if account else self._nobodys_hash
            if not (is_password(password, hashed) and account):
                for throttle in throttles:
                    throttle.rejected(now_s)
                return None
            self._familiar.add((user, address))
            for token, session in list(self._sessions.items()):
                if session.ends_s <= now_s:
                    self.log_out(token)
            token = secrets.token_urlsafe()
            self._sessions[token] = Session(user, account, now_s + SESSION_S)
            return token

    def session(self, token: str, now_s: float) -> Session | None:
        session = self._sessions.get(token)
        return session if session and now_s < session.ends_s else None

    def log_out(self, token: str) -> None:
        self._sessions.pop(token, None)
