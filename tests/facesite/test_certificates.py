from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from unittest import mock

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from facesite.serving import certificates
from facesite.serving.addresses import get_lan_hosts

HOSTS = ["192.0.2.7", "den.local", "localhost"]


def verify(ca_file, credentials, name):
    verifier = PolicyBuilder().store(Store([certificates.load_certificate(ca_file)])).build_server_verifier(name)
    return verifier.verify(certificates.load_certificate(credentials.server_file), [])


def test_the_certificate_is_one_that_phones_accept(tmp_path):
    credentials = certificates.issue_certificate(tmp_path / "ca.crt", HOSTS)
    server, _ = verify(tmp_path / "ca.crt", credentials, x509.IPAddress(ip_address("192.0.2.7")))
    assert (server.not_valid_after_utc - server.not_valid_before_utc).days <= 825


def test_the_authority_cannot_vouch_for_another_site(tmp_path, monkeypatch):
    certificates.issue_certificate(tmp_path / "ca.crt", HOSTS)
    monkeypatch.setattr(certificates, "is_valid_for_host", lambda authority, host: True)
    credentials = certificates.issue_certificate(tmp_path / "ca.crt", ["elsewhere.invalid"])
    with pytest.raises(VerificationError, match="name constraint"):
        verify(tmp_path / "ca.crt", credentials, x509.DNSName("elsewhere.invalid"))


def test_the_authority_lasts_until_the_main_address_changes(tmp_path):
    first = certificates.issue_certificate(tmp_path / "ca.crt", HOSTS)
    again = certificates.issue_certificate(tmp_path / "ca.crt", [*HOSTS, "192.0.2.99"])
    moved = certificates.issue_certificate(tmp_path / "ca.crt", ["192.0.2.8", *HOSTS[1:]])
    assert first.fingerprint == again.fingerprint != moved.fingerprint
    assert again.hosts == HOSTS


def test_the_bare_host_name_is_never_vouched_for(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "App")
    assert get_lan_hosts("192.0.2.7") == ["192.0.2.7", "app.local", "localhost", "127.0.0.1"]


def test_authority_issued_by_future_clock_is_replaced(tmp_path):
    with mock.patch.object(certificates, "datetime") as future_clock:
        future_clock.now.return_value = datetime.now(UTC) + timedelta(days=365)
        certificates.issue_certificate(tmp_path / "ca.crt", HOSTS)
    credentials = certificates.issue_certificate(tmp_path / "ca.crt", HOSTS)
    assert verify(tmp_path / "ca.crt", credentials, x509.DNSName("den.local"))
