"""Runs a fleet's own certificate authority, for mutual TLS with the broker."""

import ipaddress
from collections.abc import Iterable
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from edged.signing.keys import load_key, private_pem

# A controller may boot into 1970, and an expiry would one day cut a whole fleet off unannounced.
# A certificate ends by being revoked.
_VALID_FROM = datetime(1970, 1, 1, tzinfo=UTC)
_VALID_UNTIL = datetime(9999, 12, 31, tzinfo=UTC)
_PEM = serialization.Encoding.PEM


def new_tls_key_pem() -> bytes:
    return private_pem(ec.generate_private_key(ec.SECP256R1()))


class Authority:
    """Issues and revokes the certificates of the broker and its clients."""

    def __init__(self, key_pem: bytes) -> None:
        self._key: ec.EllipticCurvePrivateKey = load_key(key_pem, ec.EllipticCurvePrivateKey)
        self._key_pem = key_pem
        self._name = _name("edged fleet authority")

    def own_certificate(self) -> bytes:
        signs_only = [False] * 5 + [True, True] + [False] * 2  # certificates and revocation lists
        return self._sign(
            self._draft(self._name, self._key_pem, 1)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(x509.KeyUsage(*signs_only), critical=True)
        )

    def client_certificate(self, name: str, key_pem: bytes, key_id: str | None = None) -> bytes:
        """Returns a certificate for the broker's user `name`, which `key_id` can later revoke."""
        serial = int(key_id, 16) if key_id else x509.random_serial_number()
        draft = self._draft(_name(name), key_pem, serial)
        usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
        return self._sign(draft.add_extension(usage, critical=False))

    def broker_certificate(self, host: str, key_pem: bytes) -> bytes:
        address: x509.GeneralName
        try:
            address = x509.IPAddress(ipaddress.ip_address(host))
        except ValueError:
            address = x509.DNSName(host)
        return self._sign(
            self._draft(_name("edged broker"), key_pem, x509.random_serial_number())
            .add_extension(x509.SubjectAlternativeName([address]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        )

    def revocation_list(self, key_ids: Iterable[str]) -> bytes:
        revoked = [
            x509.RevokedCertificateBuilder(int(each, 16), _VALID_FROM).build() for each in key_ids
        ]
        draft = x509.CertificateRevocationListBuilder(
            self._name, _VALID_FROM, _VALID_UNTIL, revoked_certificates=revoked
        )
        return draft.sign(self._key, hashes.SHA256()).public_bytes(_PEM)

    def _draft(self, name: x509.Name, key_pem: bytes, serial: int) -> x509.CertificateBuilder:
        public = load_key(key_pem, ec.EllipticCurvePrivateKey).public_key()
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        return (
            x509.CertificateBuilder(self._name, name, public, serial, _VALID_FROM, _VALID_UNTIL)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
            .add_extension(issuer, critical=False)
        )

    def _sign(self, draft: x509.CertificateBuilder) -> bytes:
        return draft.sign(self._key, hashes.SHA256()).public_bytes(_PEM)


def _name(common: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common)])
