"""Certificates for Dask's mutual TLS."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

LIFETIME = timedelta(days=3650)
AUTHORITY = x509.Name.from_rfc4514_string("CN=marketdim cluster authority")
MEMBER = x509.Name.from_rfc4514_string("CN=marketdim cluster member")


def new_certificates() -> dict[str, bytes]:
    """PEM files, by name, for every member of one cluster. The authority's key is dropped, so it signs no other."""
    authority_key, member_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))

    def signed(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> bytes:
        now = datetime.now(UTC)
        return (
            x509.CertificateBuilder(AUTHORITY, subject, key.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))  # other machines' clocks may be behind
            .not_valid_after(now + LIFETIME)
            .add_extension(x509.BasicConstraints(ca=subject == AUTHORITY, path_length=None), critical=True)
            .sign(authority_key, hashes.SHA256())
            .public_bytes(Encoding.PEM)
        )

    return {
        "ca.pem": signed(AUTHORITY, authority_key),
        "cert.pem": signed(MEMBER, member_key),
        "key.pem": member_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    }
