"""The key with which this machine signs door commands."""

from edged.config.keys import command_key_file
from edged.config.model import Config
from edged.operations.state import make_state_dir
from edged.signing.keys import SigningKey, new_key_pem
from edged.store.files import write_secret


def command_key(config: Config) -> SigningKey:
    """Made at first use. A hub uses the key that signs its rosters, which its gates follow."""
    if config.hub:
        # A gate's `unlock` should not pay for importing the store.
        from edged.operations.calls import call
        from edged.operations.gates import hub_signing_pem

        return SigningKey(call(config, hub_signing_pem))
    path = command_key_file(config)
    if not path.exists():
        make_state_dir(path.parent)
        write_secret(path, new_key_pem())
    return SigningKey(path.read_bytes())
