import io
import json
import unicodedata

import cv2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse
from PIL import Image

from gallery.audience import Audience
from gallery.audit import record_audit_entry
from gallery.erasure import erase_people
from gallery.models import Origin, Person, Photo, Visibility
from gallery.people import rename_person, set_visibility
from gallery.photos import move_photos
from recognition.enrolment import importing
from tests.support.faces import encode_jpeg, render_scene
from tests.support.galleries import (
    enrol_person,
    get_portrait,
    identify_name,
    render_group_photo,
    render_photo,
    run_command,
    write_people,
    write_video,
)
from tests.support.image_formats import IMAGE_ENCODERS, encode_image

pytestmark = pytest.mark.django_db


def test_names_are_for_admins_until_the_import_is_public(tmp_path):
    write_people(tmp_path, {"Ada": 0, "Ben": 1})
    printed = run_command("import_people", tmp_path)
    assert "Added 10 photos and 2 new people." in printed
    assert "Only admins see these names" in printed
    assert (identify_name(0), identify_name(0, Audience.MEMBERS)) == ("Ada", None)
    assert "Only admins" not in run_command("import_people", tmp_path, "--public")
    assert identify_name(0, Audience.PUBLIC) == "Ada"


def test_it_does_not_show_someone_whom_an_admin_hid(tmp_path):
    run_command("import_people", write_people(tmp_path, {"Ada": 0}), "--public")
    set_visibility(Person.objects.get(), Visibility.PRIVATE)
    record_audit_entry(None, "Changed visibility", Person.objects.get())
    assert "1 name stayed hidden" in run_command("import_people", tmp_path, "--public")
    assert identify_name(0, Audience.PUBLIC) is None


def test_importing_twice_adds_nothing_even_after_a_rename(tmp_path):
    run_command("import_people", write_people(tmp_path, {"Ada": 0}))
    assert "Added 0 photos and 0 new people. 5 files had been imported before." in run_command(
        "import_people", tmp_path
    )
    rename_person(Person.objects.get(), "Ada L.")
    run_command("import_people", write_people(tmp_path, {"Ada": 0}, range(7)))
    assert (Person.objects.get().name, Photo.objects.count()) == ("Ada L.", 7)


def test_a_photo_moved_to_someone_else_does_not_make_the_folder_theirs(tmp_path):
    run_command("import_people", write_people(tmp_path, {"Ada": 0, "Ben": 1}))
    ada, ben = Person.objects.order_by("pk")
    move_photos(ada.photos.filter(pk=ada.photos.first().pk), ben)
    erase_people([ada.pk])
    run_command("import_people", tmp_path, "--include-deleted")
    assert (ben.photos.count(), Person.objects.get(name="Ada").photos.count()) == (6, 4)


def test_it_never_adds_to_someone_who_enrolled_themselves(tmp_path, member):
    assert "beside another person of that name" in run_command("import_people", write_people(tmp_path, {"Ada": 1}))
    assert (member.photos.count(), Person.objects.filter(name="Ada").count()) == (0, 2)


def test_names_in_any_script_are_composed(tmp_path):
    name = "Zoë O'Brien-李"
    run_command("import_people", write_people(tmp_path / "mac", {unicodedata.normalize("NFD", name): 0}))
    run_command("import_people", write_people(tmp_path / "linux", {name: 0}))
    assert (Person.objects.get().name, Photo.objects.count()) == (name, 5)


def test_a_real_folder_with_its_clutter(tmp_path):
    files = {
        "Ada/holiday/IMG_1.JPG": render_photo(0, 0),
        "Ada/tight.png": encode_image(Image.fromarray(get_portrait(0, 1)[15:105, 6:86]), "PNG"),
        **dict.fromkeys([".DS_Store", "Ada/._IMG_1.JPG", "Ada/Thumbs.db", "__MACOSX/Ada/x.jpg"], b"\0\5"),
        "Ada/z copy.jpg": render_photo(0, 0),
        "Ada/notes.txt": b"met in 2019",
        "Ada/party.jpg": render_group_photo(0, 1),
        "Ada/tiny.jpg": encode_jpeg(cv2.GaussianBlur(render_scene(get_portrait(0), scale=0.45), (0, 0), 1)),
        "Ada/cut\x1b[2J.jpg": render_photo(0)[:2000],
        "Ben/wall.jpg": encode_jpeg(render_scene()),
        "Ben/clip.mp4": b"not a video",
        "loose.jpg": render_photo(2),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "Cy").mkdir()
    lines = run_command("import_people", tmp_path).splitlines()
    left_out = dict(line.removeprefix(f"Left out {tmp_path}/").split(": ", 1) for line in lines[:-2])
    assert left_out.pop("Ada/tiny.jpg") in ("The face is too small.", "No face was found.")
    assert left_out == {
        "loose.jpg": "It is not inside a person’s folder.",
        "Ada/z copy.jpg": "It is a copy of another file in the folder.",
        "Ada/notes.txt": "It is not a photo or a video.",
        "Ada/party.jpg": "It shows more than one face.",
        "Ada/cut\\x1b[2J.jpg": "The photo is damaged or cut off.",
        "Ben/wall.jpg": "No face was found.",
        "Ben/clip.mp4": "The video is damaged, or in a format that cannot be read.",
        "Cy": "The folder is empty.",
    }
    assert (Person.objects.get().name, Photo.objects.count()) == ("Ada", 2)


def test_a_video_enrols_once(tmp_path):
    (tmp_path / "Ada").mkdir()
    write_video(tmp_path / "Ada" / "CLIP.MP4", [get_portrait(0, number) for number in range(5)], frames_per_photo=6)
    run_command("import_people", tmp_path)
    count = Photo.objects.count()
    assert (count >= 5, identify_name(0), identify_name(1)) == (True, "Ada", None)
    run_command("import_people", tmp_path)
    assert Photo.objects.count() == count


def test_photos_past_the_limit_are_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "MAX_PHOTOS_PER_PERSON", 3)
    assert run_command("import_people", write_people(tmp_path, {"Ada": 0})).count("can have at most") == 2
    assert run_command("import_people", tmp_path).count("can have at most") == 2
    assert Photo.objects.count() == 3


@pytest.mark.parametrize(("directory", "reason"), [("absent", "No such file"), ("Ada", "a folder of their own")])
def test_the_wrong_folder_is_explained(tmp_path, directory, reason):
    write_people(tmp_path, {"Ada": 0})
    with pytest.raises(CommandError, match=reason):
        run_command("import_people", tmp_path / directory)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_every_form_of_photo_is_named_imported_and_uploaded_like_the_plain_one(tmp_path, member, member_client):
    enrol_person("Zoë", 0)
    enrol_person("Ben", 1)
    plain = Image.open(io.BytesIO(render_photo(0))).crop((160, 80, 480, 384))
    directory = tmp_path / "Again"
    directory.mkdir()
    for name, save in IMAGE_ENCODERS.items():
        (directory / name).write_bytes(save(plain))
    results = [json.loads(line) for line in run_command("identify", "--json", directory).splitlines()]
    assert [[face["name"] for face in result["faces"]] for result in results] == [["Zoë"]] * len(IMAGE_ENCODERS)

    distinct = len({path.read_bytes() for path in directory.iterdir()})
    assert f"Added {distinct} photos" in run_command("import_people", tmp_path)
    uploads = [SimpleUploadedFile(path.name, path.read_bytes()) for path in directory.iterdir()]
    member_client.post(reverse("upload"), {"photos": uploads})
    assert member.photos.count() == distinct


def test_a_public_import_does_not_name_a_member_who_chose_to_be_hidden(db, tmp_path):
    enrol_person("Zoë", 0, Visibility.PRIVATE, Origin.SELF)
    write_people(tmp_path, {"zoe": 0, "Ben": 1})
    assert "Made 1 name public.\n1 name stayed hidden" in run_command("import_people", tmp_path, "--public")
    run_command("import_people", tmp_path, "--public")
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC)] == [None, "Ben"]


def test_importing_one_level_too_high_does_not_make_several_people_into_one(tmp_path):
    write_people(tmp_path / "Staff", {"Ada": 0, "Ben": 1, "Cy": 2})
    assert "seem to show different people" in run_command("import_people", tmp_path)
    assert not Person.objects.exists()
    assert "15 photos and 3 new people" in run_command("import_people", tmp_path / "Staff")


def test_one_persons_photos_may_lie_in_several_subfolders(tmp_path):
    for name, face in {"Ada": 0, "Ben": 1}.items():
        write_people(tmp_path / name, {"2025": face}, range(1))
        write_people(tmp_path / name, {"2026": face}, range(1, 5))
    assert "Added 10 photos and 2 new people." in run_command("import_people", tmp_path)


def test_a_photo_directly_in_the_folder_says_that_it_is_one_person(tmp_path):
    write_people(tmp_path / "Ada", {".": 0, "young": 1, "old": 2})
    assert "1 new person" in run_command("import_people", tmp_path)
