"""`seamwatch certificates`."""

import ipaddress
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from seamwatch.errors import SeamwatchError
from seamwatch_cli.terminal import say

LIFETIME = timedelta(days=3650)
FILES = {"authority": "authority.pem", "certificate": "server.pem", "key": "server.key"}


def certificates(names: list[str], out: Path) -> None:
    write_certificates(names, out)
    say(f"Give clients {out / FILES['authority']}. Add to the site file, with paths from its own folder:\n\ntls:")
    for setting, name in FILES.items():
        say(f"  {setting}: {out / name}")


def write_certificates(names: list[str], out: Path) -> None:
    """The authority's key is not kept, so it can sign nothing else: clients trust these servers alone."""
    if existing := [out / name for name in FILES.values() if (out / name).exists()]:
        raise SeamwatchError(f"{existing[0]} exists, and clients may rely on it: choose another --out")
    hosts = x509.SubjectAlternativeName([_host(name) for name in dict.fromkeys([*names, "localhost", "127.0.0.1"])])
    signer, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    signs_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    authority = _draft("Seamwatch site authority", signer, signer, is_authority=True).add_extension(signs_only, True)
    server = _draft("Seamwatch", key, signer, is_authority=False).add_extension(hosts, False)
    out.mkdir(parents=True, exist_ok=True)
    pem = serialization.Encoding.PEM
    (out / FILES["authority"]).write_bytes(authority.sign(signer, hashes.SHA256()).public_bytes(pem))
    (out / FILES["certificate"]).write_bytes(server.sign(signer, hashes.SHA256()).public_bytes(pem))
    (out / FILES["key"]).touch(mode=0o600)
    (out / FILES["key"]).write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


def _draft(
    name: str, key: ec.EllipticCurvePrivateKey, signer: ec.EllipticCurvePrivateKey, *, is_authority: bool
) -> x509.CertificateBuilder:
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, "Seamwatch site authority"))
    since = datetime.now(UTC) - timedelta(days=1)  # Allows for a client whose clock is behind.
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number(), since, since + LIFETIME)
        .add_extension(x509.BasicConstraints(is_authority, None), True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
    )


def _host(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        if not re.fullmatch(r"(\*\.)?[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*", name):
            raise SeamwatchError(f"{name!r} is not a host name or an address; leave out any port") from None
        return x509.DNSName(name)
