import pytest

from edged.console.logins import FOR_A_USER, SESSION_S, Logins, SlowDown
from edged.operations.passwords import hash_password

PASSWORD = "crème brûlée"


@pytest.fixture(scope="module")
def accounts():
    return {"olga": {"role": "operator", "password_hash": hash_password(PASSWORD)}}


def test_guessing_from_many_addresses_is_slowed_but_locks_nobody_out_of_their_desk(accounts):
    logins = Logins()
    assert logins.log_in("olga", PASSWORD, "desk", accounts, 0)
    burst, every_s = FOR_A_USER
    for address in range(burst):
        assert logins.log_in("olga", "wrong", str(address), accounts, 0) is None
    with pytest.raises(SlowDown):
        logins.log_in("olga", PASSWORD, "elsewhere", accounts, 1)
    assert logins.log_in("olga", PASSWORD, "desk", accounts, 1)
    assert logins.log_in("olga", PASSWORD, "elsewhere", accounts, every_s)


def test_a_session_lasts_a_shift_however_its_password_was_composed(accounts):
    logins = Logins()
    token = logins.log_in("olga", "cre\u0300me bru\u0302le\u0301e", "desk", accounts, 0)
    assert logins.session(token, SESSION_S - 1).user == "olga"
    assert logins.session(token, SESSION_S) is None
