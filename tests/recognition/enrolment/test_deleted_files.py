"""An import does not bring back what was deleted or erased, unless it is told to."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from gallery.erasure import erase_people
from gallery.models import Person, Photo, PrivacyDecision
from gallery.photos import delete_photos
from tests.support.galleries import get_portrait, render_photo, run_command, write_people, write_video

pytestmark = pytest.mark.django_db


@pytest.fixture
def people_directory(tmp_path):
    run_command("import_people", write_people(tmp_path, {"Ada": 0, "Ben": 1}, range(3)))
    return tmp_path


def erase_ada():
    erase_people([Person.objects.get(name="Ada").pk])


def get_names():
    return sorted(Person.objects.values_list("name", flat=True))


def test_import_skips_erased_person_despite_new_file_and_renamed_directory(people_directory):
    erase_ada()
    write_people(people_directory, {"Ada": 0}, [4])
    (people_directory / "Ada").rename(people_directory / "Ada Lovelace")
    assert "Ada Lovelace: This person was erased" in run_command("import_people", people_directory)
    assert get_names() == ["Ben"]


def test_import_skips_erased_person_stored_without_file_digests(people_directory):
    Photo.objects.update(file_digest=None)
    erase_ada()
    run_command("import_people", people_directory)
    assert get_names() == ["Ben"]


def test_import_skips_erased_person_from_video(tmp_path):
    (tmp_path / "Ada").mkdir()
    write_video(tmp_path / "Ada" / "clip.mp4", [get_portrait(0, 0), get_portrait(0, 1)])
    run_command("import_people", tmp_path)
    erase_ada()
    run_command("import_people", tmp_path)
    assert get_names() == []


def test_import_skips_deleted_photo_and_adds_new_one(people_directory):
    delete_photos(Photo.objects.filter(pk=Person.objects.get(name="Ada").photos.first().pk))
    write_people(people_directory, {"Ada": 0}, [4])
    output = run_command("import_people", people_directory)
    assert output.count("Its photo was deleted") == 1
    assert "Added 1 photo and 0 new people." in output


def test_erased_person_file_does_not_block_existing_person(people_directory):
    erase_ada()
    (people_directory / "Ada" / "0.jpg").rename(people_directory / "Ben" / "stray.jpg")
    write_people(people_directory, {"Ben": 1}, [4])
    assert "Added 1 photo and 0 new people." in run_command("import_people", people_directory)


def test_include_deleted_brings_person_back_for_good(people_directory):
    erase_ada()
    assert "Added 3 photos and 1 new person." in run_command("import_people", people_directory, "--include-deleted")
    assert "Left out" not in run_command("import_people", people_directory)


def test_deleted_upload_is_skipped_by_import_but_can_be_uploaded_again(member, member_client, tmp_path):
    def upload_photo():
        member_client.post("/me/upload/", {"photos": SimpleUploadedFile("0.jpg", render_photo(0, 0))})
        return member.photos.count()

    assert upload_photo() == 1
    delete_photos(member.photos.all())
    assert "Added 0 photos" in run_command("import_people", write_people(tmp_path, {"Other": 0}, [0]))
    assert upload_photo() == 1


def test_ledger_holds_only_digests_of_erased_people(people_directory):
    erase_people(list(Person.objects.values_list("pk", flat=True)))
    assert set(PrivacyDecision.objects.values_list("attribute", "value")) == {
        ("deleted", True),
        ("file_removal", "person_erased"),
    }
    assert not PrivacyDecision.objects.exclude(subject__regex=r"^[0-9a-f]{60,64}$").exists()
