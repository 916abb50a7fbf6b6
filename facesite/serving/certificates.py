"""HTTPS on a home network: a small certificate authority that can vouch for this machine and nothing else."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

CA_LIFETIME = timedelta(days=3650)
SERVER_LIFETIME = timedelta(days=800)  # iOS refuses more than 825 days
PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class Credentials:
    server_file: Path  # key and certificate
    hosts: list[str]
    fingerprint: str  # of the authority, as phones show it
    is_new_ca: bool


def issue_certificate(ca_file: Path, hosts: list[str]) -> Credentials:
    """Makes a server certificate. The authority is kept while it covers the first host, so phones trust it once."""
    ca_file.parent.mkdir(mode=0o700, exist_ok=True)
    key_file = ca_file.with_suffix(".key")
    is_new = not ca_file.exists() or not is_valid_for_host(load_certificate(ca_file), hosts[0])
    if is_new:
        create_ca_certificate(ca_file, key_file, hosts)
    ca_certificate = load_certificate(ca_file)
    ca_key = serialization.load_pem_private_key(key_file.read_bytes(), None)
    assert isinstance(ca_key, ec.EllipticCurvePrivateKey)

    hosts = [host for host in hosts if is_valid_for_host(ca_certificate, host)]
    key = ec.generate_private_key(ec.SECP256R1())
    certificate = (
        draft(named("Facesite server"), ca_certificate.subject, key, SERVER_LIFETIME)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName([general_name(host) for host in hosts]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False)
        .sign(ca_key, hashes.SHA256())
    )
    server_file = ca_file.with_name("server.pem")
    write_privately(server_file, key_bytes(key) + certificate.public_bytes(PEM))
    return Credentials(server_file, hosts, ca_certificate.fingerprint(hashes.SHA256()).hex(":").upper(), is_new)


def create_ca_certificate(file: Path, key_file: Path, hosts: list[str]) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = named(f"Facesite at {hosts[0]}"[:64])
    signs_certificates_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    certificate = (
        draft(name, name, key, CA_LIFETIME)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates_only, critical=True)
        .add_extension(x509.NameConstraints([subtree(host) for host in hosts], None), critical=True)
        .sign(key, hashes.SHA256())
    )
    file.unlink(missing_ok=True)  # so that a crash cannot leave the old certificate beside the new key
    write_privately(key_file, key_bytes(key))
    write_privately(file, certificate.public_bytes(PEM))


def is_valid_for_host(ca_certificate: x509.Certificate, host: str) -> bool:
    permitted = ca_certificate.extensions.get_extension_for_class(x509.NameConstraints).value.permitted_subtrees or []
    is_valid = (
        ca_certificate.not_valid_before_utc
        <= datetime.now(UTC)
        < ca_certificate.not_valid_after_utc - timedelta(days=90)
    )
    return subtree(host) in permitted and is_valid


def draft(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, life: timedelta
) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)  # a phone's clock may be behind
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + life)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def subtree(host: str) -> x509.GeneralName:
    name = general_name(host)
    return x509.IPAddress(ip_network(host)) if isinstance(name, x509.IPAddress) else name


def named(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def load_certificate(file: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(file.read_bytes())


def key_bytes(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


def write_privately(file: Path, data: bytes) -> None:
    partial = file.with_suffix(".partial")
    partial.touch(mode=0o600)
    partial.write_bytes(data)
    partial.replace(file)
