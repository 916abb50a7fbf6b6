import pytest

from gallery.audience import Audience
from gallery.erasure import erase_people
from gallery.models import Origin, SiteSettings, Visibility
from gallery.people import rename_person, set_visibility
from gallery.photos import delete_photos, move_photos
from gallery.review import approve_people
from gallery.revisions import record_change
from recognition.runtime import get_runtime
from tests.support.galleries import enrol_person, get_snapshot, identify_face, identify_name, run_job

pytestmark = pytest.mark.django_db


def test_an_empty_gallery_names_nobody():
    assert identify_name(0) is None


def test_each_circle_is_told_only_its_own_names():
    enrol_person("Open", 0)
    enrol_person("Club", 1, Visibility.MEMBERS)
    enrol_person("Shy", 2, Visibility.PRIVATE)
    enrol_person("Door", 3, Visibility.PRIVATE, Origin.API)
    enrol_person("New", 4, approved=False)
    run_job()
    assert {circle: [identify_name(face, circle) for face in range(5)] for circle in Audience} == {
        Audience.PUBLIC: ["Open", None, None, None, None],
        Audience.MEMBERS: ["Open", "Club", None, None, None],
        Audience.ADMINS: ["Open", "Club", "Shy", "Door", None],
        Audience.API: ["Open", None, None, "Door", None],
    }


def test_a_new_person_sees_themselves_at_once_and_others_do_after_approval():
    ada = enrol_person("Ada", 0, approved=False)
    assert (identify_name(0, Audience.PUBLIC, ada), identify_name(0, Audience.PUBLIC)) == ("Ada", None)
    approve_people([ada.pk])
    assert identify_name(0, Audience.PUBLIC) == "Ada"


def test_it_follows_renames_moves_deletions_and_erasure():
    ada, ben = enrol_person("Ada", 0), enrol_person("Ben", 1)
    assert identify_name(0) == "Ada"
    rename_person(ada, "Zoë")
    assert identify_name(0) == "Zoë"
    delete_photos(ben.photos.all())
    assert identify_name(1) is None
    move_photos(ada.photos.all(), ben)
    assert identify_name(0) == "Ben"
    erase_people([ben.pk])
    assert identify_name(0) is None
    assert get_snapshot().names == {ada.pk: "Zoë"}


def test_hidden_people_change_nothing_for_others_even_through_retraining():
    enrol_person("Ada", 0)
    enrol_person("Ben", 1)
    run_job()
    matcher, certainty = (
        get_snapshot().get_matcher(Audience.PUBLIC),
        identify_face(0, Audience.PUBLIC).confidence,
    )
    enrol_person("Shy", 2, Visibility.PRIVATE)
    enrol_person("New", 3, approved=False)
    run_job()
    assert get_snapshot().get_matcher(Audience.PUBLIC) is matcher
    get_runtime.cache_clear()
    assert identify_face(0, Audience.PUBLIC).confidence == certainty


def test_a_space_stops_serving_a_circle_when_someone_in_it_is_hidden():
    enrol_person("Ada", 0)
    ben = enrol_person("Ben", 1)
    run_job()
    assert get_snapshot().get_index(Audience.PUBLIC).whitening is get_snapshot().transforms[0].whitening
    set_visibility(ben, Visibility.PRIVATE)
    snapshot = get_snapshot()
    assert snapshot.get_index(Audience.PUBLIC).whitening is snapshot.descriptor.space
    assert snapshot.get_index(Audience.ADMINS).whitening is snapshot.transforms[0].whitening
    assert identify_name(0, Audience.PUBLIC) == "Ada"


def test_circles_with_the_same_people_share_one_matcher():
    enrol_person("Ada", 0)
    assert len({id(get_snapshot().get_matcher(circle)) for circle in Audience}) == 1
    enrol_person("Ben", 1)
    assert len({id(get_snapshot().get_matcher(circle)) for circle in Audience}) == 1


def test_one_enrolment_reloads_nobody_else(django_assert_num_queries):
    ada = enrol_person("Ada", 0)
    before = get_snapshot()
    with django_assert_num_queries(1):
        assert get_snapshot() is before
    ben = enrol_person("Ben", 1)
    assert get_snapshot().records[ada.pk] is before.records[ada.pk]
    assert ben.pk not in before.names


def test_a_new_stranger_rate_takes_effect_without_retraining():
    enrol_person("Ada", 0)
    before = get_snapshot().get_matcher(Audience.PUBLIC)
    SiteSettings.objects.update(stranger_rate=1 / 1000)
    record_change()
    assert get_snapshot().target_fpir == 1 / 1000
    assert get_snapshot().get_matcher(Audience.PUBLIC) is not before
