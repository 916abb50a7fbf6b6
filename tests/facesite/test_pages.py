import time
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.test import Client

from facesite import health
from facesite.models import Heartbeat
from gallery.models import Person, SiteSettings
from recognition import reference

pytestmark = pytest.mark.django_db


def test_the_front_page_tells_the_truth_about_storing(client):
    assert "Nothing is stored" in client.get("/").text
    SiteSettings(pk=1, learn_strangers=True).save()
    page = client.get("/").text
    assert "Nothing is stored" not in page
    assert "Unknown faces are kept" in page


def test_the_policy_allows_nothing_inline_or_from_other_hosts(client):
    directives = [each.split() for each in client.get("/")["Content-Security-Policy"].split(";")]
    assert ["default-src", "'none'"] in directives
    assert {source for _, *sources in directives for source in sources} == {"'none'", "'self'", "blob:", "data:"}
    assert ["script-src", "'self'"] in directives


def test_other_host_names_are_refused(client):
    assert client.get("/", headers={"host": "elsewhere.invalid"}).status_code == 400


def test_a_form_without_its_token_changes_nothing(member):
    client = Client(enforce_csrf_checks=True)
    client.force_login(member.user)
    assert "That form has expired" in client.post("/me/erase/").text
    assert client.get("/me/").status_code == 200


def test_health_notices_a_silent_worker(client, monkeypatch):
    monkeypatch.setattr(health, "STARTED", time.monotonic() - 300)
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()["worker"]) == (503, "not running")
    Heartbeat.record_time(Heartbeat.WORKER)
    assert client.get("/healthz").status_code == 200


def test_health_notices_a_model_that_does_not_load(client, monkeypatch, tmp_path):
    Heartbeat.record_time(Heartbeat.WORKER)
    (tmp_path / "cut.npz").write_bytes(reference.MODEL_PATH.read_bytes()[:1000])
    monkeypatch.setattr(reference, "MODEL_PATH", tmp_path / "cut.npz")
    monkeypatch.setattr("recognition.runtime.load_reference", reference.load_reference.__wrapped__)
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()["model"]) == (503, "cannot be loaded")


@pytest.mark.parametrize(
    ("zone", "shown"), [("Asia/Calcutta", "2 Jul 2026, 04:30 IST"), ("../nowhere", "1 Jul 2026, 23:00 UTC")]
)
def test_times_are_in_the_readers_zone(member_client, zone, shown):
    Person.objects.update(consented_at=datetime(2026, 7, 1, 23, tzinfo=UTC))
    member_client.cookies["zone"] = zone
    assert shown in member_client.get("/me/").text


def test_migrations_match_the_models():
    assert call_command("makemigrations", check=True, dry_run=True) is None  # it exits when they differ
