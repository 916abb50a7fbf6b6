import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gallery import photos
from gallery.errors import OperationRejectedError
from gallery.models import AuditEntry, Origin, Person, SiteSettings
from gallery.people import create_person

SETTINGS = {"stranger_rate": 0.001, "signup_mode": "invitation", "require_approval": "on"}


def test_an_admin_renames_but_cannot_override_someones_own_visibility(admin_client, make_member):
    person = make_member("Aad", "private")
    admin_client.post(person.get_absolute_url(), {"name": "Ada", "visibility": "public"})
    person.refresh_from_db()
    assert (person.name, person.visibility) == ("Ada", "private")
    assert AuditEntry.objects.get().person == person


def test_an_imported_person_can_be_made_public(admin_client, imported_person):
    admin_client.post(imported_person.get_absolute_url(), {"name": "Mary", "visibility": "public"})
    assert Person.objects.get(name="Mary").visibility == "public"


def test_a_new_person_leads_on_to_their_upload(admin_client):
    reply = admin_client.post("/manage/people/add/", {"name": "Mary", "visibility": "members"})
    assert reply.url == f"/manage/people/{Person.objects.get(name='Mary', approved=True).pk}/upload/"


def test_a_merge_keeps_the_account_and_the_stricter_visibility(admin_client, make_member, add_random_photos):
    source, target = make_member("Mary S", "members"), create_person("Mary", origin=Origin.API, visibility="public")
    add_random_photos(source)
    add_random_photos(target)
    admin_client.post(f"/manage/people/{source.pk}/merge/", {"target": target.pk})

    merged = Person.objects.get(name__startswith="Mary")
    assert (merged.pk, merged.user, merged.origin, merged.visibility) == (target.pk, source.user, "self", "members")
    assert (merged.consent_text, merged.photos.count()) == ("I agree.", 4)


def test_two_accounts_are_not_merged_without_confirmation(admin_client, admin, member):
    reply = admin_client.post(f"/manage/people/{member.pk}/merge/", {"target": admin.pk})
    assert "Both have their own account" in reply.text
    assert (Person.objects.count(), AuditEntry.objects.count()) == (2, 0)


def test_photos_are_moved_and_deleted(admin_client, member, imported_person, add_random_photos):
    moved, deleted, kept = add_random_photos(member, 3)
    asking = admin_client.post(f"/manage/people/{member.pk}/photos/move/", {"photo": moved.pk, "q": "mar"})
    assert list(asking.context["page"]) == [imported_person]

    admin_client.post(f"/manage/people/{member.pk}/photos/move/", {"photo": moved.pk, "target": imported_person.pk})
    admin_client.post(f"/manage/people/{member.pk}/photos/delete/", {"photo": deleted.pk})
    assert (list(member.photos.all()), list(imported_person.photos.all())) == ([kept], [moved])


def test_the_photo_limit_holds_for_adding_and_moving(member, imported_person, add_random_photos):
    add_random_photos(member, photos.MAX_PHOTOS_PER_PERSON)
    add_random_photos(imported_person, 1)
    with pytest.raises(OperationRejectedError, match="at most 200"):
        add_random_photos(member, 1)
    with pytest.raises(OperationRejectedError, match="at most 200"):
        photos.move_photos(imported_person.photos.all(), member)


def test_the_same_source_is_stored_once(member, add_random_photos):
    assert len(add_random_photos(member, 2, digest="same")) == 1
    assert add_random_photos(member, 1, digest="same") == []


def test_the_last_admin_cannot_step_down_until_there_is_another(admin_client, admin, member):
    step_down = (f"/manage/people/{admin.pk}/role/", {"role": "member"})
    assert "needs an admin" in admin_client.post(*step_down, follow=True).text
    admin_client.post(f"/manage/people/{member.pk}/role/", {"role": "admin"})
    admin_client.post(*step_down)
    assert admin_client.get("/manage/people/").status_code == 403


def test_settings_are_saved_logged_and_announced(admin_client):
    before = SiteSettings.load().revision
    admin_client.post("/manage/settings/", SETTINGS)
    site = SiteSettings.load()
    assert (site.stranger_rate, site.is_signup_open, site.visitors_may_watch) == (0.001, False, False)
    assert site.revision > before
    assert AuditEntry.objects.count() == 3


@pytest.mark.parametrize("rate", ["1", "nan", "-0.005", ""])
def test_an_unsafe_stranger_rate_is_refused(admin_client, rate):
    assert admin_client.post("/manage/settings/", {**SETTINGS, "stranger_rate": rate}).context["form"].errors
    assert SiteSettings.load().stranger_rate == 1 / 200


@pytest.mark.parametrize("path", ["people/", "people/?q=a&page=2", "review/", "audit/", "people/{}/merge/"])
def test_the_number_of_queries_does_not_grow_with_the_gallery(
    path, admin_client, admin, make_member, add_random_photos
):
    def queries_after_adding(count):
        for _ in range(count):
            person = make_member(approved=False)
            add_random_photos(person)
            AuditEntry.objects.create(actor=admin.user, by_account=True, action="Added", person=person)
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get("/manage/" + path.format(admin.pk)).status_code == 200
        assert not any('"jpeg"' in query["sql"] for query in queries)
        return len(queries)

    queries_after_adding(1)  # the first request also fills the gallery cache
    assert queries_after_adding(1) == queries_after_adding(8)
