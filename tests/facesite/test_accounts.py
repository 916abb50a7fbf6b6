from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from facesite.accounts.invitations import create_invitation, create_setup_token
from facesite.models import Invitation
from gallery.forms import CONSENT_TEXT
from gallery.models import Person, SiteSettings
from tests.support.processes import PASSWORD

pytestmark = pytest.mark.django_db


def sign_up(path="/signup/", **changes):
    fields = {"name": "Ada", "username": "ada", "password": PASSWORD, "visibility": "members", "consent": "on"}
    return Client().post(path, {**fields, **changes})


@pytest.fixture
def one_window(monkeypatch):
    """Keeps a test from straddling two of the rate limiter's windows."""
    monkeypatch.setattr("django_ratelimit.core._get_window", lambda value, period: 2**40)


def test_signing_up_stores_consent_and_waits_for_approval():
    assert sign_up().url == "/enrol/"
    person = Person.objects.get()
    assert (person.consent_text, person.visibility, person.approved) == (CONSENT_TEXT, "members", False)
    assert person.consented_at
    assert not person.user.is_staff


def test_approval_can_be_switched_off():
    SiteSettings(pk=1, require_approval=False).save()
    sign_up()
    assert Person.objects.get().approved


@pytest.mark.parametrize(
    "bad", [{"consent": ""}, {"visibility": ""}, {"name": "a\tb"}, {"password": "password"}, {"username": "a b"}]
)
def test_an_incomplete_sign_up_stores_nothing(bad):
    assert sign_up(**bad).context["form"].errors.keys() == bad.keys()
    assert not User.objects.exists()


def test_no_visibility_is_chosen_in_advance(client):
    assert "checked" not in client.get("/signup/").text


def test_two_people_may_share_a_name_but_not_a_username():
    sign_up()
    assert "taken" in sign_up(username="ADA").text
    sign_up(username="ada2")
    assert Person.objects.filter(name="Ada").count() == 2


def test_beyond_loopback_sign_up_is_by_invitation(settings):
    settings.LOOPBACK_ONLY = False
    link = f"/join/{create_invitation(max_uses=2, days=1)}/"
    assert sign_up().status_code == sign_up("/join/wrong/").status_code == 403
    assert [sign_up(link, username=name).status_code for name in "abc"] == [302, 302, 403]


def test_an_invitation_expires_and_can_be_withdrawn(admin_client):
    expired = f"/join/{create_invitation(max_uses=1, days=1)}/"
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    withdrawn = admin_client.post("/manage/invitations/", {"places": 5, "days": 7}).context["link"]
    assert Client().get(withdrawn).status_code == 200
    admin_client.post(f"/manage/invitations/{Invitation.objects.latest('pk').pk}/withdraw/")
    assert sign_up(expired).status_code == sign_up(withdrawn).status_code == 403


def test_setup_links_make_one_admin_who_needs_no_approval():
    first, second = create_setup_token(), create_setup_token()
    assert sign_up(f"/join/{first}/").url == "/enrol/"
    assert Person.objects.get(approved=True).user.is_staff
    assert [sign_up(f"/join/{token}/", username="b").status_code for token in (first, second)] == [403, 403]
    assert create_setup_token() is None


def test_a_setup_link_dies_when_an_admin_is_made_on_the_command_line():
    token = create_setup_token()
    User.objects.create_superuser("root")
    assert sign_up(f"/join/{token}/").status_code == 403


def test_password_guessing_is_stopped_without_locking_out_other_addresses(client, member, one_window):
    right = {"username": member.user.username, "password": PASSWORD}
    assert {client.post("/login/", {**right, "password": "wrong"}).status_code for _ in range(10)} == {200}
    assert client.post("/login/", right).status_code == 429
    assert client.post("/login/", right, REMOTE_ADDR="127.0.0.2").status_code == 302


def test_sign_ups_are_limited_by_address(one_window):
    assert [sign_up(username=f"u{n}").status_code for n in range(21)] == [302] * 20 + [429]


def test_the_sign_in_page_offers_sign_up_only_where_it_is_open(client, settings):
    assert "/signup/" in client.get("/login/").text
    settings.LOOPBACK_ONLY = False
    assert "/signup/" not in client.get("/login/").text


def test_signing_in_does_not_lead_off_the_site(client, member):
    fields = {"username": member.user.username, "password": PASSWORD, "next": "https://elsewhere.invalid/"}
    assert client.post("/login/", fields).url == "/me/"


def test_changing_the_password_signs_other_devices_out(member, create_client_for):
    here, there = create_client_for(member), create_client_for(member)
    new = "quince-harbour-12"
    here.post("/me/password/", {"old_password": PASSWORD, "new_password1": new, "new_password2": new})
    assert (here.get("/me/").status_code, there.get("/me/").status_code) == (200, 302)


def test_a_reset_link_works_once(client, admin_client, member):
    link = admin_client.post(f"/manage/people/{member.pk}/reset-link/").context["link"]
    new = "quince-harbour-12"
    assert client.post(client.get(link).url, {"new_password1": new, "new_password2": new}).url == "/me/"
    assert User.objects.get(person=member).check_password(new)
    assert "no longer works" in Client().get(link, follow=True).text


def test_new_reset_link_invalidates_the_older_one(client, admin_client, member):
    path = f"/manage/people/{member.pk}/reset-link/"
    older_link = admin_client.post(path).context["link"]
    opened_form_path = client.get(older_link).url
    newer_link = admin_client.post(path).context["link"]
    passwords = dict.fromkeys(("new_password1", "new_password2"), "quince-harbour-12")
    assert "no longer works" in client.post(opened_form_path, passwords).text
    assert "no longer works" in Client().get(older_link, follow=True).text
    assert client.post(client.get(newer_link).url, passwords).url == "/me/"


@pytest.mark.parametrize(("stored", "typed"), [("ada", "Ada"), ("Ada", "ADA"), ("søren", "SØREN"), ("Ольга", "ольга")])
def test_username_ignores_case_at_sign_up_and_sign_in(client, stored, typed):
    sign_up(username=stored)
    assert "taken" in sign_up(username=typed).text
    assert client.post("/login/", {"username": typed, "password": PASSWORD}).url == "/me/"


def test_sign_in_prefers_exact_username_among_case_variants(client):
    for username in ("åsa", "Åsa"):
        User.objects.create_user(username, password=PASSWORD)
    for username in ("åsa", "Åsa"):
        response = client.post("/login/", {"username": username, "password": PASSWORD})
        assert response.wsgi_request.user.username == username
