"""Two records of one face: explaining them, merging them, and erasing the face."""

import pytest
from django.contrib.auth.models import User

from gallery.audience import Audience
from gallery.models import Origin, Person, Visibility
from gallery.people import create_person
from gallery.review import approve_people, get_people_to_review
from recognition.enrolment.store import add_crops
from tests.support.galleries import enrol_person, get_crops, identify_name, run_command, write_people

pytestmark = pytest.mark.django_db

LATER_NUMBERS = range(6, 10)


@pytest.fixture
def sign_up_newcomer(make_member):
    """A function that signs up an unapproved person with face 0."""

    def sign_up(visibility=Visibility.PUBLIC):
        person = make_member("Newcomer", visibility, approved=False)
        add_crops(person, get_crops(0, LATER_NUMBERS))
        return person

    return sign_up


def post_merge(client, source, target, **fields):
    return client.post(f"/manage/people/{source.pk}/merge/", {"target": target.pk, **fields}, follow=True)


def post_verdict(client, verdict, person):
    fields = {"verdict": verdict, "person": person.pk, "confirmed": "yes"}
    return client.post(
        "/manage/review/decide/", {**fields, "revision": client.get("/manage/review/").context["revision"]}
    )


@pytest.mark.parametrize("is_newcomer_target", [False, True])
def test_merge_with_newcomer_leaves_review_queue_empty(admin_client, sign_up_newcomer, is_newcomer_target):
    halves = [enrol_person("Established", 0, origin=Origin.IMPORT), sign_up_newcomer()]
    source, target = halves if is_newcomer_target else reversed(halves)
    post_merge(admin_client, source, target)
    assert not get_people_to_review().exists()
    assert (identify_name(0, Audience.PUBLIC), target.photos.count()) == (target.name, 9)


def test_merge_into_newcomer_keeps_approved_face(admin_client, sign_up_newcomer):
    source, target = enrol_person("Established", 1), sign_up_newcomer()
    assert "4 photos may show someone else" in post_merge(admin_client, source, target).text
    assert [identify_name(0), identify_name(1)] == [None, "Newcomer"]


def test_merge_of_two_newcomers_stays_unapproved(admin_client, sign_up_newcomer):
    target = sign_up_newcomer()
    post_merge(admin_client, enrol_person("Other", 0, approved=False), target)
    assert identify_name(0) is None


@pytest.mark.parametrize("record_visibility", [Visibility.PRIVATE, Visibility.PUBLIC])
def test_pages_disclose_inherited_visibility(admin_client, create_client_for, sign_up_newcomer, record_visibility):
    target, source = enrol_person("Established", 0, record_visibility), sign_up_newcomer()
    admin_page = post_merge(admin_client, source, target).text
    owner_client = create_client_for(source)
    assert "own choice" not in admin_page
    for page in (admin_page, owner_client.get("/me/").text):
        assert ("made it stricter" in page) == (record_visibility == Visibility.PRIVATE)
    owner_client.post("/me/", {"visibility": "members"})
    assert "made it stricter" not in owner_client.get("/me/").text


def test_merge_of_two_accounts_deletes_source_account_after_confirmation(admin_client, member, sign_up_newcomer):
    add_crops(member, get_crops(0))
    source = sign_up_newcomer()
    approve_people([source.pk])
    assert identify_name(0) is None
    assert "Both have their own account" in post_merge(admin_client, source, member).text
    assert Person.objects.filter(pk=source.pk).exists()

    post_merge(admin_client, source, member, delete_account="yes")
    assert (identify_name(0, Audience.PUBLIC), Person.objects.get(name="Ada").user) == ("Ada", member.user)
    assert not User.objects.filter(pk=source.user_id).exists()


def test_merge_does_not_delete_admin_account(admin_client, admin, member):
    assert "is an admin’s" in post_merge(admin_client, admin, member, delete_account="yes").text
    assert Person.objects.count() == User.objects.count() == 2


def test_move_does_not_publish_hidden_face(admin_client):
    shy, alias = (
        enrol_person("Shy", 0, Visibility.PRIVATE),
        create_person("Alias", origin=Origin.ADMIN, visibility="public"),
    )
    fields = {"target": alias.pk, "photo": list(shy.photos.order_by("created").values_list("pk", flat=True)[3:])}
    admin_client.post(f"/manage/people/{shy.pk}/photos/move/", fields)
    assert [identify_name(0, Audience.PUBLIC), identify_name(0)] == [None, "Shy"]


def test_move_of_all_photos_is_not_quarantined(admin_client):
    source, target = enrol_person("Wrong", 0), create_person("Right", origin=Origin.ADMIN)
    fields = {"target": target.pk, "photo": list(source.photos.values_list("pk", flat=True))}
    admin_client.post(f"/manage/people/{source.pk}/photos/move/", fields)
    assert identify_name(0) == "Right"


@pytest.mark.parametrize(
    ("visibility", "is_approved", "is_disclosed"),
    [("public", False, True), ("members", False, False), ("members", True, True), ("private", True, False)],
)
def test_own_page_names_only_visible_duplicate(
    create_client_for, sign_up_newcomer, visibility, is_approved, is_disclosed
):
    enrol_person("Established", 0, visibility)
    person = sign_up_newcomer()
    if is_approved:
        approve_people([person.pk])
    page = create_client_for(person).get("/me/").text
    assert ("Established" in page, "also matches" in page) == (is_disclosed, is_disclosed)


def test_person_page_links_approved_duplicate(admin_client, sign_up_newcomer):
    established, other, person = enrol_person("Established", 0), enrol_person("Other", 1), sign_up_newcomer()
    approve_people([person.pk])
    assert f'href="{person.get_absolute_url()}"' in admin_client.get(established.get_absolute_url()).text
    assert "also matches" not in admin_client.get(other.get_absolute_url()).text


@pytest.mark.django_db(transaction=True)  # the command runs VACUUM
@pytest.mark.parametrize("eraser", ["owner", "admin", "command"])
@pytest.mark.parametrize("is_approved", [False, True])
def test_erasure_suspends_record_without_account(
    admin_client, create_client_for, sign_up_newcomer, eraser, is_approved
):
    record, _, person = enrol_person("Record", 0), enrol_person("Other", 1), sign_up_newcomer()
    if is_approved:
        approve_people([person.pk])
    if eraser == "owner":
        create_client_for(person).post("/me/erase/")
    elif eraser == "admin":
        assert "is suspended" in admin_client.post(f"/manage/people/{person.pk}/erase/", follow=True).text
    else:
        assert "is suspended" in run_command("erase", "Newcomer", "--yes")
    assert [identify_name(0), identify_name(1)] == [None, "Other"]
    assert list(get_people_to_review()) == [record]


@pytest.mark.parametrize(("verdict", "expected_name"), [("approve", "Record"), ("reject", None)])
def test_suspension_lasts_until_verdict(
    admin_client, create_client_for, sign_up_newcomer, tmp_path, verdict, expected_name
):
    run_command("import_people", write_people(tmp_path, {"Record": 0}, range(3)))
    create_client_for(sign_up_newcomer()).post("/me/erase/")
    run_command("import_people", write_people(tmp_path, {"Record": 0}))
    assert identify_name(0) is None
    post_verdict(admin_client, verdict, Person.objects.get(name="Record"))
    assert identify_name(0) == expected_name
    assert Person.objects.filter(name="Record").exists() == bool(expected_name)


def test_erasure_does_not_suspend_member(member, create_client_for, sign_up_newcomer):
    add_crops(member, get_crops(0))
    create_client_for(sign_up_newcomer()).post("/me/erase/")
    assert identify_name(0) == "Ada"


def test_rejecting_newcomer_suspends_nobody(admin_client, sign_up_newcomer):
    enrol_person("Record", 0)
    post_verdict(admin_client, "reject", sign_up_newcomer())
    assert identify_name(0) == "Record"


def test_erasing_duplicate_without_account_suspends_nobody(admin_client):
    enrol_person("Record", 0)
    admin_client.post(f"/manage/people/{enrol_person('Duplicate', 0).pk}/erase/")
    assert identify_name(0) == "Record"
