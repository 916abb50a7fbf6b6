import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import ExifTags, Image

from gallery.audience import Audience
from gallery.models import AuditEntry, Visibility
from gallery.review import approve_people, get_people_to_review
from tests.support.faces import encode_jpeg, render_scene
from tests.support.galleries import enrol_person, identify_name, render_group_photo, render_photo
from tests.support.image_formats import encode_image


def upload(client, files, url=None):
    photos = [SimpleUploadedFile(name, content) for name, content in files.items()]
    return client.post(url or reverse("upload"), {"photos": photos}, follow=True)


def test_a_newcomer_uploads_and_is_recognised_once_approved(make_member, create_client_for):
    newcomer = make_member("Ada", approved=False)
    reply = upload(create_client_for(newcomer), {f"{number}.jpg": render_photo(0, number) for number in range(5)})
    assert reply.redirect_chain == [(reverse("me"), 302)]
    assert "Added 5 photos." in reply.text
    approve_people([newcomer.pk])
    assert identify_name(0) == "Ada"


def test_each_file_left_out_gets_its_reason_and_the_rest_are_kept(member, member_client):
    files = {
        "good.jpg": render_photo(0),
        "again.jpg": render_photo(0),
        "<b>party.jpg": render_group_photo(0, 1),
        "wall.jpg": encode_jpeg(render_scene()),
        "notes.jpg": b"milk, eggs",
        "empty.jpg": b"",
    }
    reply = upload(member_client, files)
    assert [(name, reason[:21]) for name, reason in reply.context["skipped_files"]] == [
        ("again.jpg", "This photo has alread"),
        ("<b>party.jpg", "It shows more than on"),
        ("wall.jpg", "No face was found."),
        ("notes.jpg", "This is not a photo i"),
        ("empty.jpg", "The file is empty."),
    ]
    assert "&lt;b&gt;party.jpg" in reply.text
    assert member.photos.count() == 1


def test_only_the_crop_is_stored(member, member_client):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "12 Acacia Avenue"
    upload(
        member_client, {"home.jpg": encode_image(Image.open(io.BytesIO(render_photo(0))), "JPEG", exif=exif.tobytes())}
    )
    stored = bytes(member.photos.get().jpeg)
    assert Image.open(io.BytesIO(stored)).size == (256, 256)
    assert b"Acacia" not in stored


def test_no_file_is_an_error(member_client):
    assert "Choose at least one photo." in upload(member_client, {}).text


def test_an_admin_uploads_for_someone_and_it_is_logged(member, admin_client):
    reply = upload(admin_client, {"1.jpg": render_photo(0, 1)}, reverse("upload_for", args=[member.pk]))
    assert reply.redirect_chain == [(member.get_absolute_url(), 302)]
    assert (member.photos.count(), AuditEntry.objects.get(person=member).action) == (1, "Added 1 photo to")


@pytest.mark.parametrize(("remedy", "photos_after"), [("move_photos", 6), ("delete_photos", 5)])
def test_an_admins_wrong_file_gives_no_wrong_name_and_is_fixed_in_one_step(admin_client, remedy, photos_after):
    shy, ben = enrol_person("Shy", 0, Visibility.PRIVATE), enrol_person("Ben", 1)
    reply = upload(admin_client, {"wrong.jpg": render_photo(0)}, reverse("upload_for", args=[ben.pk]))
    assert "1 photo is waiting for an admin" in reply.text
    assert [identify_name(0, Audience.PUBLIC), identify_name(0)] == [None, "Shy"]

    admin_client.post(
        reverse(remedy, args=[ben.pk]), {"photo": ben.photos.get(is_quarantined=True).pk, "target": shy.pk}
    )
    assert shy.photos.filter(is_quarantined=False).count() == photos_after
    assert not get_people_to_review().exists()


def test_a_member_is_not_told_of_a_match(member, member_client):
    enrol_person("Shy", 0, Visibility.PRIVATE)
    assert "someone else" not in upload(member_client, {"1.jpg": render_photo(0)}).text
    assert member.photos.get().is_quarantined
