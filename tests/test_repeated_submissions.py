"""Every POST route acts once on a repeated submission. A new route fails here until it is listed."""

from copy import deepcopy
from dataclasses import dataclass, field

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve, reverse

from facesite.accounts.invitations import create_invitation
from facesite.models import Invitation
from gallery.models import Origin, Photo, SiteSettings
from gallery.people import create_person
from recognition.api.keys import create_key
from recognition.api.models import ApiKey
from recognition.live.models import UnknownFaceCluster
from recognition.live.unknown_faces.clustering import record_visit
from recognition.runtime import get_runtime
from recognition.training import jobs
from recognition.training.models import ModelVersion
from tests.support.galleries import enrol_person, get_crops, render_photo, run_job
from tests.support.html_forms import build_browser_client, parse_form, post_form
from tests.support.processes import PASSWORD
from tests.support.routes import list_routes

DETAILS = {"name": "Ann", "visibility": "members", "consent": "on"}
ACCOUNT = {**DETAILS, "username": "ann", "password": PASSWORD}
NEW_PASSWORD = dict.fromkeys(("new_password1", "new_password2"), "quince-harbour-12")
PERSON_PAGE, MEMBER_PAGE = "/manage/people/{person}/", "/manage/people/{member}/"


@dataclass(frozen=True)
class FormCase:
    """`role` opens `page`, fills in `fields` and posts to `action`. Braces are filled from the `objects` fixture."""

    role: str
    page: str
    fields: dict = field(default_factory=dict)
    action: str | None = None  # by default, the page's own path


FORM_CASES = {
    "signup": FormCase("visitor", "/signup/", ACCOUNT),
    "join": FormCase("visitor", "/join/{token}/", ACCOUNT),
    "login": FormCase("visitor", "/login/", {"username": "{username}", "password": PASSWORD}),
    "reset_password": FormCase("visitor", "{reset_link}", NEW_PASSWORD),
    "consent": FormCase("account", "/me/consent/", DETAILS),
    "logout": FormCase("member", "/", action="/logout/"),
    "password": FormCase("member", "/me/password/", {"old_password": PASSWORD, **NEW_PASSWORD}),
    "me": FormCase("member", "/me/", {"visibility": "private"}),
    "erase_me": FormCase("member", "/me/erase/"),
    "delete_own_photos": FormCase("member", "/me/", {"photo": "{member_photo}"}, "/me/photos/delete/"),
    "upload": FormCase("member", "/me/upload/", {"photos": lambda: render_photo(1)}),
    "upload_for": FormCase("admin", PERSON_PAGE + "upload/", {"photos": lambda: render_photo(0)}),
    "add_person": FormCase("admin", "/manage/people/add/", {"name": "Ann"}),
    "person": FormCase("admin", PERSON_PAGE, {"name": "Marie"}),
    "delete_photos": FormCase("admin", PERSON_PAGE, {"photo": "{photo}"}, PERSON_PAGE + "photos/delete/"),
    "move_photos": FormCase(
        "admin", PERSON_PAGE, {"photo": "{photo}", "target": "{empty}"}, PERSON_PAGE + "photos/move/"
    ),
    "merge": FormCase("admin", "/manage/people/{empty}/merge/", {"target": "{person}"}),
    "erase": FormCase("admin", PERSON_PAGE + "erase/"),
    "role": FormCase("admin", MEMBER_PAGE, {"role": "admin"}, MEMBER_PAGE + "role/"),
    "reset_link": FormCase("admin", MEMBER_PAGE, action=MEMBER_PAGE + "reset-link/"),
    "decide": FormCase(
        "admin", "/manage/review/", {"person": "{newcomer}", "verdict": "approve"}, "/manage/review/decide/"
    ),
    "site_settings": FormCase("admin", "/manage/settings/", {"signup_mode": "invitation"}),
    "invitations": FormCase("admin", "/manage/invitations/"),
    "withdraw_invitation": FormCase(
        "admin", "/manage/invitations/", action="/manage/invitations/{invitation}/withdraw/"
    ),
    "api_keys": FormCase("admin", "/manage/keys/", {"label": "Hall"}),
    "revoke_api_key": FormCase("admin", "/manage/keys/", action="/manage/keys/{key}/revoke/"),
    "retrain": FormCase("admin", "/manage/training/", action="/manage/training/retrain/"),
    "compare_descriptors": FormCase("admin", "/manage/training/", action="/manage/training/compare/"),
    "install_sface": FormCase("admin", "/manage/training/", action="/manage/training/sface/"),
    "cancel_job": FormCase("admin", "/manage/training/", action="/manage/training/jobs/{job}/cancel/"),
    "activate_version": FormCase("admin", "/manage/training/", action="/manage/training/versions/{version}/activate/"),
    "name_stranger": FormCase(
        "admin", "/manage/strangers/", {**DETAILS, "agreed": "on"}, "/manage/strangers/{stranger}/name/"
    ),
    "discard_stranger": FormCase("admin", "/manage/strangers/", action="/manage/strangers/{stranger}/discard/"),
}
# Routes that store nothing, whatever the method.
READ_ONLY_ROUTES = {
    *("home", "healthz", "trust", "authority", "front_picture", "manage", "live", "try_photo", "enrol"),
    *("download", "photo", "people", "review", "audit", "strangers", "stranger_photo"),
    *("training", "training_status", "version", "eigenface", "no_such_operation", "site_status"),
}
# The API follows CompreFace. Each POST operation has its two statuses, and whether the repeat changes data.
API_OUTCOMES = {
    "/subjects": (201, 400, False),
    "/faces": (201, 201, True),
    "/recognize": (200, 200, False),
    "/faces/{image_id}/verify": (200, 200, False),
    "/faces/delete": (200, 200, False),
}


def dump_database():
    models = [model for model in apps.get_models() if model.__name__ != "Submission"]
    return {model.__name__: list(model.objects.order_by("pk").values_list()) for model in models}


@pytest.fixture
def objects(admin_client, make_member):
    member = enrol_person("Ada", 1, origin=Origin.SELF, user=User.objects.create_user("ada", password=PASSWORD))
    person = enrol_person("Mary", 0)
    run_job()
    run_job()
    SiteSettings.objects.update(learn_strangers=True)
    record_visit(get_crops(2))
    UnknownFaceCluster.objects.update(visit_count=2)
    create_key("Door", created_by=None)
    return {
        "member": member.pk,
        "username": "ada",
        "member_photo": member.photos.first().pk,
        "person": person.pk,
        "photo": person.photos.first().pk,
        "empty": create_person("Mary", origin=Origin.ADMIN).pk,
        "newcomer": make_member("Ben", approved=False).pk,
        "token": create_invitation(max_uses=1, days=1),
        "invitation": Invitation.objects.get().pk,
        "reset_link": admin_client.post(reverse("reset_link", args=[member.pk])).context["link"],
        "key": ApiKey.objects.get().pk,
        "job": jobs.get_open_jobs().first().pk,
        "version": ModelVersion.objects.earliest("pk").pk,
        "stranger": UnknownFaceCluster.objects.get().pk,
    }


def check_repeated_submission(route_name, client, objects):
    case = FORM_CASES[route_name]
    page = client.get(case.page.format(**objects), follow=True)
    action = case.action.format(**objects) if case.action else page.request["PATH_INFO"]
    assert resolve(action).view_name == route_name
    entered = {name: value() if callable(value) else value.format(**objects) for name, value in case.fields.items()}
    fields = parse_form(page, action) | entered

    initial_cookies, initial_rows = deepcopy(client.cookies), dump_database()
    first_response = post_form(client, action, fields)
    expected_rows = dump_database()
    assert first_response.status_code == 302
    assert expected_rows != initial_rows

    # The browser has received the first response's cookies, or has aborted that request.
    for cookies in (client.cookies, initial_cookies):
        client.cookies = cookies
        response = post_form(client, action, fields, follow=True)
        assert (response.status_code, response.redirect_chain[0][0]) == (200, first_response["Location"])
        assert "/login/" not in response.request["PATH_INFO"]
        assert dump_database() == expected_rows


def test_every_route_is_listed(client):
    route_names = {name for name, _ in list_routes(get_resolver().url_patterns) if not name.startswith("api:")}
    assert route_names == FORM_CASES.keys() | READ_ONLY_ROUTES
    api_paths = client.get("/api/openapi.json").json()["paths"]
    post_paths = {path.removeprefix("/api/v1/recognition") for path in api_paths if "post" in api_paths[path]}
    assert post_paths == API_OUTCOMES.keys()


@pytest.mark.slow
def test_every_form_acts_once_on_a_repeated_submission(objects, admin, subtests):
    users = {"admin": admin.user, "member": User.objects.get(username="ada"), "account": User.objects.create_user("cy")}
    for route_name, case in FORM_CASES.items():
        with subtests.test(route_name), transaction.atomic():
            get_runtime.cache_clear()  # each case rolls the revision back
            check_repeated_submission(route_name, build_browser_client(users.get(case.role)), objects)
            transaction.set_rollback(True)


def test_repeated_api_requests_follow_compreface(db):
    client = Client(headers={"x-api-key": str(create_key("Door", created_by=None))})

    def post_operation(path):
        image_id = str(Photo.objects.values_list("pk", flat=True).first())
        url = "/api/v1/recognition" + path.format(image_id=image_id)
        if body := {"/subjects": {"subject": "Ada"}, "/faces/delete": list(map(str, stored_ids))}.get(path):
            return client.post(url, body, content_type="application/json").status_code
        return post_form(client, url + "?subject=Ada", {"file": render_photo(0)}).status_code

    outcomes = {}
    for path in API_OUTCOMES:
        stored_ids = list(Photo.objects.values_list("pk", flat=True))
        first_status, rows = post_operation(path), dump_database()
        outcomes[path] = first_status, post_operation(path), dump_database() != rows
    assert outcomes == API_OUTCOMES
