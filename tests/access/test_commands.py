import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.access.commands import CommandCheck
from edged.signing.command import Action, sign_command
from edged.signing.keys import SigningKey, new_key_pem

KEY, OTHER_KEY = SigningKey(new_key_pem()), SigningKey(new_key_pem())


def fresh():
    check = CommandCheck("north")
    check.issue("c1", 100)
    return check


def payload(key=KEY, gate="north", within_ms=4000, **altered):
    command = sign_command(key, gate, Action.LOCKDOWN, "c1", within_ms)
    return command.model_copy(update=altered).model_dump_json().encode()


def refusal(check, sent, now_s=101, retained=False):
    return check.check(sent, retained, {"desk": KEY.public}, now_s).refusal


def test_a_command_is_honoured_once():
    check, sent = fresh(), payload()
    assert refusal(check, sent) is None
    check.issue("c2", 102)
    assert refusal(check, sent, 102) == "repeated"
    check.issue("c3", 105)
    assert refusal(check, sent, 105) == "late"


@pytest.mark.parametrize(
    ("sent", "why"),
    [
        (payload(signature=""), "unsigned"),
        (payload(key=OTHER_KEY), "bad_signature"),
        (payload(action=Action.UNLOCK), "bad_signature"),
        (payload(id="another"), "bad_signature"),
        (payload(signature="é"), "bad_signature"),
        (payload(gate="south"), "wrong_gate"),
        (payload(within_ms=500), "late"),
        (payload(id="a\nb"), "malformed"),
        (b"UNLOCK", "malformed"),
    ],
)
def test_a_wrong_command_is_refused(sent, why):
    assert refusal(fresh(), sent) == why


def test_a_signer_cannot_lengthen_a_challenges_life():
    assert refusal(fresh(), payload(within_ms=10**9), 104.1) == "late"


def test_retained_unlock_is_refused_and_stays_refused():
    check, sent = fresh(), payload()
    assert refusal(check, sent, retained=True) == "retained"
    assert refusal(check, sent) == "repeated"


@given(st.binary(max_size=2000))
def test_no_bytes_are_a_command_without_the_key(sent):
    assert refusal(fresh(), sent) is not None
