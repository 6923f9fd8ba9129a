"""`seamwatch certificates`."""

import ipaddress
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from seamwatch.control_settings import OPC_APPLICATION
from seamwatch.errors import SeamwatchError
from seamwatch_cli.terminal import say

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey

AUTHORITY = "Seamwatch site authority"
LIFETIME = timedelta(days=3650)
FILES = {"authority": "authority.pem", "certificate": "server.pem", "key": "server.key"}
OPC_FILES = {"certificate": "opcua.der", "key": "opcua.key"}


def certificates(names: list[str], out: Path) -> None:
    write_certificates(names, out)
    say(f"Give clients {out / FILES['authority']}. Add to the site file, with paths from its own folder:\n\ntls:")
    for setting, name in FILES.items():
        say(f"  {setting}: {out / name}")
    say(f"\nAnd for OPC UA, whose clients are told to trust {out / OPC_FILES['certificate']}:\n\ngateway:\n  opcua:")
    for setting, name in OPC_FILES.items():
        say(f"    {setting}: {out / name}")


def write_certificates(names: list[str], out: Path) -> None:
    """The authority's key is not kept, so it can sign nothing else: clients trust these servers alone."""
    if existing := [out / name for name in (*FILES.values(), *OPC_FILES.values()) if (out / name).exists()]:
        raise SeamwatchError(f"{existing[0]} exists, and clients may rely on it: choose another --out")
    hosts = x509.SubjectAlternativeName([_host(name) for name in dict.fromkeys([*names, "localhost", "127.0.0.1"])])
    signer, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    signs_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    authority = _draft(AUTHORITY, signer, signer, is_authority=True).add_extension(signs_only, True)
    server = _draft("Seamwatch", key, signer, is_authority=False).add_extension(hosts, False)
    out.mkdir(parents=True, exist_ok=True)
    pem = serialization.Encoding.PEM
    (out / FILES["authority"]).write_bytes(authority.sign(signer, hashes.SHA256()).public_bytes(pem))
    (out / FILES["certificate"]).write_bytes(server.sign(signer, hashes.SHA256()).public_bytes(pem))
    _write_key(key, out / FILES["key"])
    _write_opc_certificate(hosts, out)


def _write_opc_certificate(hosts: x509.SubjectAlternativeName, out: Path) -> None:
    """OPC UA's policies need RSA, and its clients trust each application's own certificate."""
    key = rsa.generate_private_key(65537, 2048)
    certificate = (
        _draft("Seamwatch gateway", key, key, is_authority=False)
        .add_extension(x509.SubjectAlternativeName([x509.UniformResourceIdentifier(OPC_APPLICATION), *hosts]), False)
        .add_extension(x509.KeyUsage(True, True, True, True, False, True, False, False, False), True)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH, x509.OID_CLIENT_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    (out / OPC_FILES["certificate"]).write_bytes(certificate.public_bytes(serialization.Encoding.DER))
    _write_key(key, out / OPC_FILES["key"])


def _write_key(key: Key, path: Path) -> None:
    path.touch(mode=0o600)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    path.write_bytes(key.private_bytes(*form))


def _draft(name: str, key: Key, signer: Key, *, is_authority: bool) -> x509.CertificateBuilder:
    subject, issuer = (
        x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, name if key is signer else AUTHORITY)
    )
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
