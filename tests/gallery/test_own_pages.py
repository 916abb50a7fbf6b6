import io
import json
import zipfile

from django.contrib.auth.models import User

from gallery.forms import CONSENT_TEXT
from gallery.models import Person, Photo


def test_visibility_can_be_changed_but_an_approved_name_cannot(member, member_client):
    member_client.post("/me/", {"name": "Grace", "visibility": "members"})
    member.refresh_from_db()
    assert (member.name, member.visibility) == ("Ada", "members")


def test_a_name_can_be_corrected_until_it_is_approved(make_member, create_client_for):
    person = make_member("Aad", approved=False)
    create_client_for(person).post("/me/", {"name": "Ada", "visibility": "public"})
    assert Person.objects.get().name == "Ada"


def test_only_ones_own_photos_can_be_deleted(member, member_client, imported_person, add_random_photos):
    deleted, kept = add_random_photos(member)
    (others,) = add_random_photos(imported_person, 1)
    member_client.post("/me/photos/delete/", {"photo": [deleted.pk, others.pk, "nonsense"]})
    assert set(Photo.objects.all()) == {kept, others}


def test_flags_are_not_shown_to_the_person(member, member_client, add_random_photos):
    add_random_photos(member, review_reason="lookalike", is_quarantined=True)
    assert "Flagged" not in member_client.get("/me/").text
    assert b"lookalike" not in member_client.get("/me/download/").content


def test_the_download_has_ones_photos_and_consent_and_nobody_elses(
    member, member_client, imported_person, add_random_photos
):
    photos = add_random_photos(member)
    add_random_photos(imported_person)
    archive = zipfile.ZipFile(io.BytesIO(member_client.get("/me/download/").content))
    details = json.loads(archive.read("me.json"))

    assert (details["name"], details["consent"]["text"]) == ("Ada", "I agree.")
    assert {archive.read(photo["file"]) for photo in details["photos"]} == {photo.jpeg for photo in photos}
    assert len(archive.namelist()) == 3


def test_photos_are_never_cached(member, member_client, add_random_photos):
    reply = member_client.get(add_random_photos(member)[0].get_absolute_url())
    assert "no-store" in reply["Cache-Control"]


def test_erasing_oneself_asks_first_and_then_takes_the_account(member, member_client, add_random_photos):
    add_random_photos(member)
    assert "cannot be undone" in member_client.get("/me/erase/").text
    assert Person.objects.exists()

    member_client.post("/me/erase/")
    assert (Person.objects.count(), Photo.objects.count(), User.objects.count()) == (0, 0, 0)


def test_the_last_admin_keeps_their_account_and_can_consent_again(admin_client):
    admin_client.post("/me/erase/")
    assert admin_client.get("/me/").url == "/me/consent/"

    admin_client.post("/me/consent/", {"name": "Grace", "visibility": "private"})
    assert not Person.objects.exists()
    admin_client.post("/me/consent/", {"name": "Grace", "visibility": "private", "consent": "on"})
    assert Person.objects.get(approved=True).consent_text == CONSENT_TEXT
