"""Nobody's hidden face is named by way of another record of it."""

import pytest

from gallery.audience import Audience
from gallery.models import Origin, Person, Visibility
from gallery.people import create_person, set_visibility
from gallery.review import approve_people, get_people_to_review
from recognition.enrolment.duplicates import backfill_embeddings_once
from recognition.enrolment.importing import Importer, list_person_directories
from recognition.enrolment.store import add_crops
from recognition.training.models import PhotoEmbedding
from tests.support.galleries import enrol_person, get_crops, identify_name, render_photo, run_command, write_people

pytestmark = pytest.mark.django_db

OTHER_PHOTOS = range(6, 10)


@pytest.fixture
def shy():
    return enrol_person("Shy", 0, Visibility.PRIVATE, Origin.SELF)


@pytest.mark.parametrize(
    ("visibility", "approved"), [(Visibility.PRIVATE, True), (Visibility.MEMBERS, True), (Visibility.PRIVATE, False)]
)
def test_a_public_import_under_another_name_is_held(tmp_path, visibility, approved):
    shy = enrol_person("Shy", 0, visibility, Origin.SELF, approved=approved)
    printed = run_command("import_people", write_people(tmp_path, {"Alias": 0, "Ben": 1}, OTHER_PHOTOS), "--public")
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC)] == [None, "Ben"]
    assert identify_name(0, Audience.MEMBERS, shy) == "Shy"
    assert "Held back 4 photos of Alias" in printed
    assert "Shy" not in printed
    assert Person.objects.get(name="Alias").duplicate_candidate == shy

    assert "Added 0 photos and 0 new people" in run_command("import_people", tmp_path, "--public")
    assert identify_name(0, Audience.PUBLIC) is None


@pytest.mark.parametrize("options", [[], ["--public"]])
def test_an_import_of_a_member_does_not_name_them_when_they_hide_later(tmp_path, options):
    ada = enrol_person("Ada", 0, Visibility.PUBLIC, Origin.SELF)
    run_command("import_people", write_people(tmp_path, {"Alias": 0}, OTHER_PHOTOS), *options)
    assert identify_name(0, Audience.PUBLIC) == "Ada"
    set_visibility(ada, Visibility.PRIVATE)
    set_visibility(Person.objects.get(name="Alias"), Visibility.PUBLIC)
    assert identify_name(0, Audience.PUBLIC) is None


def test_a_private_import_of_someone_hidden_is_held_once_it_is_made_public(tmp_path):
    enrol_person("Shy", 0, Visibility.PRIVATE)
    assert "Held back" not in run_command("import_people", write_people(tmp_path, {"Alias": 0}, OTHER_PHOTOS))
    assert "Held back 4 photos" in run_command("import_people", tmp_path, "--public")
    assert identify_name(0, Audience.PUBLIC) is None


def test_a_stray_photo_is_held_and_its_folder_is_still_named(tmp_path, shy):
    run_command("import_people", write_people(tmp_path, {"Ben": 1}), "--public")
    (tmp_path / "Ben" / "stray.jpg").write_bytes(render_photo(0))
    assert "Ben/stray.jpg: it does not seem" in run_command("import_people", tmp_path)
    assert Person.objects.get(name="Ben").duplicate_candidate == shy
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC)] == [None, "Ben"]


def test_an_admins_approval_stands_for_later_photos(tmp_path, shy):
    run_command("import_people", write_people(tmp_path, {"Twin": 0}, [6, 7]), "--public")
    approve_people([get_people_to_review().get().pk])
    run_command("import_people", write_people(tmp_path, {"Twin": 0}, OTHER_PHOTOS), "--public")
    assert (identify_name(0, Audience.PUBLIC), get_people_to_review().count()) == ("Twin", 0)


@pytest.mark.parametrize("privately_first", [False, True])
def test_distinct_people_are_all_named_at_once(tmp_path, shy, privately_first):
    write_people(tmp_path, {f"Person {face}": face for face in range(1, 13)})
    if privately_first:
        run_command("import_people", tmp_path)
    assert "Made 12 names public" in run_command("import_people", tmp_path, "--public")
    assert not Person.objects.filter(review_reason="lookalike").exists()
    assert [identify_name(face, Audience.PUBLIC) for face in (1, 9, 12)] == ["Person 1", "Person 9", "Person 12"]


def test_people_who_go_public_together_do_not_hold_each_other_back(tmp_path):
    run_command("import_people", write_people(tmp_path, {"Ada": 0, "Twin": 0}))
    run_command("import_people", tmp_path, "--public")
    assert not get_people_to_review().exists()


def test_a_face_that_is_hidden_twice_is_still_noticed(tmp_path, shy, member):
    approve_people([enrol_person("Shy again", 0, Visibility.PRIVATE).pk])
    run_command("import_people", write_people(tmp_path, {"Alias": 0}, OTHER_PHOTOS), "--public")
    add_crops(member, get_crops(0, OTHER_PHOTOS))
    assert identify_name(0, Audience.PUBLIC) is None


@pytest.mark.parametrize("imported", [True, False])
def test_the_check_works_straight_after_an_upgrade(tmp_path, shy, imported):
    PhotoEmbedding.objects.update(fingerprint="an earlier model")
    backfill_embeddings_once.cache_clear()
    if imported:
        run_command("import_people", write_people(tmp_path, {"Alias": 0}, OTHER_PHOTOS), "--public")
    else:
        add_crops(create_person("Alias", origin=Origin.ADMIN, visibility=Visibility.PUBLIC), get_crops(0, OTHER_PHOTOS))
    assert identify_name(0, Audience.PUBLIC) is None


def test_someone_who_enrols_during_an_import_is_noticed(tmp_path):
    def enrol_halfway():
        if Person.objects.count() == 1:
            enrol_person("Shy", 0, Visibility.PRIVATE, Origin.SELF)

    write_people(tmp_path, {"Ben": 1, "Zed": 0}, OTHER_PHOTOS)
    Importer(True, print, enrol_halfway).import_directories(list_person_directories(tmp_path, print))
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC)] == [None, "Ben"]


def test_an_admin_does_not_name_someone_who_waits_for_approval_by_accident():
    enrol_person("Shy", 0, Visibility.PRIVATE, Origin.SELF, approved=False)
    add_crops(create_person("Alias", origin=Origin.ADMIN, visibility=Visibility.PUBLIC), get_crops(0, OTHER_PHOTOS))
    assert identify_name(0, Audience.PUBLIC) is None
