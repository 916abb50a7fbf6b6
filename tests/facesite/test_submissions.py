from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.utils import timezone

from facesite.maintenance import drop_expired
from facesite.models import Submission
from facesite.submissions import middleware, store
from gallery.models import Person
from recognition.api.models import ApiKey
from tests.support.html_forms import build_browser_client, parse_form, post_form
from tests.support.processes import PASSWORD

KEYS_PAGE, ADD_PAGE = "/manage/keys/", "/manage/people/add/"


@pytest.fixture
def browser(admin):
    return build_browser_client(admin.user)


def fail_with_database_error(*arguments, **options):
    raise OperationalError("database is locked")


def test_secret_is_displayed_once_and_stored_only_encrypted(browser):
    fields = parse_form(browser.get(KEYS_PAGE)) | {"label": "Hall"}
    response = post_form(browser, KEYS_PAGE, fields)
    secret = str(response.context["new_key"])
    assert secret in browser.get(response.url).text
    assert secret not in browser.get(response.url).text
    stored = repr([*Submission.objects.values(), *(session.get_decoded() for session in Session.objects.all())])
    for text in (secret, "Hall", fields["submission_id"][0], response.cookies["submission_result"].value):
        assert text not in stored


def test_result_page_is_not_served_after_sign_out(browser):
    response = post_form(browser, KEYS_PAGE, parse_form(browser.get(KEYS_PAGE)) | {"label": "Hall"})
    del browser.cookies["sessionid"]
    assert browser.get(response.url).url.startswith("/login/")


def test_sign_in_is_not_replayed_to_another_browser(member):
    first, second = build_browser_client(), build_browser_client()
    fields = parse_form(first.get("/login/")) | {"username": member.user.username, "password": PASSWORD}
    assert post_form(first, "/login/", fields).url == "/me/"
    second.get("/login/")
    assert post_form(second, "/login/", fields).status_code == 403
    assert "sessionid" not in second.cookies


def test_new_page_or_new_values_make_a_new_submission(browser):
    first, second = (parse_form(browser.get(ADD_PAGE)) for _ in range(2))
    for fields in (first | {"name": "Ann"}, first | {"name": "Ben"}, second | {"name": "Ann"}):
        post_form(browser, ADD_PAGE, fields)
    assert list(Person.objects.filter(user=None).order_by("pk").values_list("name", flat=True)) == ["Ann", "Ben", "Ann"]


def test_request_without_submission_id_reaches_the_view_each_time(browser):
    browser.get(KEYS_PAGE)
    headers = {"X-CSRFToken": browser.cookies["csrftoken"].value}
    for _ in range(2):
        response = browser.post(KEYS_PAGE, {"label": "Hall"}, headers=headers)
        assert str(response.context["new_key"]) in response.text
    assert (ApiKey.objects.count(), Submission.objects.count()) == (2, 0)


@pytest.mark.parametrize("function", ["gallery.people.create_person", "facesite.submissions.store.claim_submission"])
def test_submission_can_be_retried_after_database_error(browser, monkeypatch, function):
    fields = parse_form(browser.get(ADD_PAGE)) | {"name": "Ann"}
    with monkeypatch.context() as patch:
        patch.setattr(function, fail_with_database_error)
        assert post_form(browser, ADD_PAGE, fields).status_code == 503
    assert post_form(browser, ADD_PAGE, fields).status_code == 302
    assert Person.objects.filter(name="Ann").count() == 1


def test_submission_with_lost_response_is_not_repeated(browser, monkeypatch):
    monkeypatch.setattr(store, "save_response", fail_with_database_error)
    monkeypatch.setattr(middleware, "DUPLICATE_TIMEOUT_SECONDS", 0.2)
    fields = parse_form(browser.get(ADD_PAGE)) | {"name": "Ann"}
    assert [post_form(browser, ADD_PAGE, fields).status_code for _ in range(2)] == [302, 409]
    assert Person.objects.filter(name="Ann").count() == 1


def test_upkeep_deletes_expired_submissions(db):
    Submission.objects.bulk_create([Submission("old"), Submission("recent")])
    Submission.objects.filter(pk="old").update(created=timezone.now() - timedelta(minutes=16))
    drop_expired()
    assert Submission.objects.get().pk == "recent"


@pytest.mark.parametrize(
    ("action", "expected_page"),
    [
        ("/me/photos/delete/", "/me/"),
        ("/manage/people/{}/photos/move/", "/manage/people/{}/"),
        ("/manage/people/{}/reset-link/", "/manage/people/{}/"),
        ("/manage/review/decide/", "/manage/review/"),
        ("/manage/keys/9/revoke/", "/manage/keys/"),
        ("/manage/training/jobs/9/cancel/", "/manage/training/"),
        ("/manage/settings/", "/manage/settings/"),
    ],
)
def test_sign_in_after_expired_post_returns_to_the_form(client, admin, action, expected_page):
    login_page = client.post(action.format(admin.pk), follow=True)
    assert "nothing was changed" in login_page.text
    fields = parse_form(login_page) | {"username": admin.user.username, "password": PASSWORD}
    response = post_form(client, "/login/", fields, follow=True)
    assert (response.status_code, response.request["PATH_INFO"]) == (200, expected_page.format(admin.pk))


@pytest.mark.parametrize(
    "action", ["/manage/keys/9/revoke/", "/manage/invitations/9/withdraw/", "/manage/people/9/erase/"]
)
def test_removing_what_another_tab_removed_is_not_an_error(admin_client, action):
    assert admin_client.post(action, follow=True).status_code == 200
