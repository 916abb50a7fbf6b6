from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from django.utils import timezone

from gallery.audience import Audience
from gallery.erasure import erase_people
from gallery.models import Origin, Photo, ReviewReason, Visibility
from gallery.people import create_person, merge_records, rename_person, set_visibility
from gallery.photos import delete_photos, move_photos
from gallery.review import approve_people
from recognition.enrolment.screening import Screener
from recognition.enrolment.store import add_crops
from recognition.runtime import get_runtime
from recognition.training import jobs, retraining, runner, tasks
from recognition.training.models import (
    ActiveModel,
    AudienceTransform,
    DescriptorComparison,
    Job,
    ModelVersion,
    PhotoEmbedding,
)
from recognition.training.training_set import TrainingSet
from recognition.training.versions import RETAINED_VERSION_COUNT
from tests.support.galleries import enrol_person, get_crop, get_crops, get_snapshot, identify_name, run_job

pytestmark = pytest.mark.django_db


@pytest.fixture
def people():
    return [enrol_person(name, face) for face, name in enumerate(["Ada", "Ben", "Cy"])]


def active():
    return ActiveModel.load().version


def unheld():
    return Photo.objects.filter(is_quarantined=False).count()


def run_automatic_job():
    job = Job.objects.get(automatic=True, state=Job.State.QUEUED)
    Job.objects.filter(pk=job.pk).update(due=timezone.now())
    runner.execute_job(job.pk, get_runtime().model_store)


def test_only_approved_people_are_trained_on(people):
    enrol_person("New", 3, approved=False)
    job = run_job()
    assert (job.state, job.message) == ("done", f"{active()} is active: gradients, 3 people, {unheld() - 5} photos.")
    assert active().person_ids == [person.pk for person in people]
    assert [identify_name(face) for face in range(5)] == ["Ada", "Ben", "Cy", None, None]


def test_an_empty_gallery_makes_no_version_but_keeps_the_descriptor():
    assert run_job(descriptor="pixels").state == "done"
    assert (active(), get_snapshot().descriptor.name) == (None, "pixels")


def test_changes_retrain_by_themselves_unless_no_photo_changed(people):
    run_automatic_job()
    first = active()
    rename_person(people[0], "Zoë")
    run_automatic_job()
    assert list(ModelVersion.objects.all()) == [first]
    enrol_person("Dee", 3)
    run_automatic_job()
    assert active().person_count == 4


def test_a_worse_version_waits_for_an_admin(people, monkeypatch):
    run_job()
    first, assess = active(), TrainingSet.evaluate_holdout
    enrol_person("Dee", 3)

    def new_one_does_badly(training_set, fitted_ids=None):
        return replace(assess(training_set, fitted_ids), probe_count=500, tpir=0.99 if fitted_ids else 0.5)

    monkeypatch.setattr(TrainingSet, "evaluate_holdout", new_one_does_badly)
    assert "not activated" in run_job().message
    assert (active(), identify_name(3)) == (first, "Dee")
    worse = ModelVersion.objects.get(is_worse=True)
    run_job(Job.Kind.ACTIVATE, version=worse)
    assert active() == worse


def test_a_switch_of_descriptor_and_its_rollback_need_no_new_enrolment(people):
    run_job()
    first = active()
    run_job(descriptor="pixels")
    assert (get_snapshot().descriptor.name, identify_name(0)) == ("pixels", "Ada")
    enrol_person("Dee", 3)
    run_job()
    run_job(Job.Kind.ACTIVATE, version=first)
    assert (active(), get_snapshot().descriptor.name, identify_name(3)) == (first, "gradients", "Dee")
    assert PhotoEmbedding.objects.count() == Photo.objects.count()


def test_a_rollback_lasts_until_the_photos_change(people):
    run_job()
    first = active()
    enrol_person("Dee", 3)
    run_job()
    run_job(Job.Kind.ACTIVATE, version=first)
    run_automatic_job()
    assert active() == first


def add_unscreened(person, face_crops):
    """Stores photos as if screening had missed that they show someone else."""
    with mock.patch.object(Screener, "screen_photos", return_value={}):
        return add_crops(person, face_crops)


def test_a_wrong_photo_is_held_until_an_admin_keeps_it(people):
    ben = people[1]
    wrong = add_unscreened(ben, [*get_crops(1, range(6, 10)), get_crop(7, 5)])[-1]
    assert identify_name(7) == "Ben"
    run_job()
    assert list(ben.photos.filter(is_quarantined=True, review_reason="outlier")) == [wrong]
    assert (active().photo_count, identify_name(7), identify_name(1)) == (unheld(), None, "Ben")
    approve_people([ben.pk])
    run_job()
    assert (active().photo_count, ben.photos.filter(is_quarantined=True).count()) == (unheld(), 0)


def test_an_outlier_moved_to_its_own_person_is_released(people):
    [wrong] = add_unscreened(people[1], [get_crop(7, 6)])
    run_job()
    assert Photo.objects.get(pk=wrong.pk).is_quarantined
    move_photos(Photo.objects.filter(pk=wrong.pk), enrol_person("Hal", 7))
    run_job()
    assert Photo.objects.filter(pk=wrong.pk, is_quarantined=False, review_reason="").exists()


def test_erasure_removes_just_the_versions_fitted_to_that_person(people):
    run_job(descriptor="pixels")
    before_dee = active()
    dee = enrol_person("Dee", 3)
    run_job()
    run_job()
    erase_people([dee.pk])
    assert list(ModelVersion.objects.all()) == [before_dee]
    assert not any(dee.pk in fit.person_ids for fit in AudienceTransform.objects.all())
    assert (identify_name(0), identify_name(3), get_snapshot().descriptor.name) == ("Ada", None, "pixels")
    assert Job.objects.get(state=Job.State.QUEUED).due <= timezone.now()


def test_erasure_finds_a_version_that_knew_the_photos_under_another_name(people):
    run_job()
    rightful = enrol_person("Dee", 3)
    move_photos(people[0].photos.all(), rightful)
    erase_people([rightful.pk])
    assert not ModelVersion.objects.exists()


def test_a_version_still_training_never_holds_someone_erased_meanwhile(people, monkeypatch):
    adapt = retraining.adapt

    def erase_then_adapt(*arguments):
        erase_people([people[0].pk])
        return adapt(*arguments)

    monkeypatch.setattr(retraining, "adapt", erase_then_adapt)
    assert run_job().state == "done"
    assert [version.person_ids for version in ModelVersion.objects.all()] == [[people[1].pk, people[2].pk]]


@pytest.mark.parametrize(
    "damage",
    [lambda space: b"", lambda space: space[:-100], lambda space: space[:900] + bytes(900) + space[1800:]],
    ids=["empty", "cut-off", "zeroed"],
)
def test_the_last_good_version_serves_in_place_of_a_damaged_one(people, damage):
    run_job()
    good = active()
    enrol_person("Dee", 3)
    run_job()
    damaged = active()
    damaged.transforms.update(whitening_npz=damage(bytes(damaged.transforms.get().whitening_npz)))
    get_runtime.cache_clear()
    assert [fitted.digest for fitted in get_snapshot().transforms] == [good.transforms.get().digest]
    assert identify_name(3) == "Dee"

    run_automatic_job()
    assert active().pk > damaged.pk
    assert ModelVersion.objects.get(is_damaged=True) == damaged
    assert run_job(Job.Kind.ACTIVATE, version=damaged).state == "failed"


def test_a_damaged_crop_does_not_stop_a_switch(people):
    Photo.objects.filter(pk=people[0].photos.first().pk).update(jpeg=b"rot")
    assert run_job(descriptor="pixels").state == "done"
    assert active().photo_count == unheld() - 1


def test_old_versions_are_dropped(people):
    run_job()
    template = active()
    for _ in range(RETAINED_VERSION_COUNT):
        template.pk = None
        template.save()
    run_job()
    assert ModelVersion.objects.count() == RETAINED_VERSION_COUNT


def test_descriptors_are_compared_without_touching_the_cameras(people):
    revision = get_snapshot().revision
    assert run_job(Job.Kind.COMPARE).message == "Compared 2 descriptors on 3 people."
    assert set(DescriptorComparison.objects.values_list("descriptor", "person_count")) == {
        ("gradients", 3),
        ("pixels", 3),
    }
    assert get_snapshot().revision == revision


def test_deleting_photo_removes_only_versions_fitted_to_it(people):
    run_job()
    earlier_version = active()
    [added_photo] = add_crops(people[0], [get_crop(0, 6)])
    run_job()
    move_photos(Photo.objects.filter(pk=added_photo.pk), people[1])
    delete_photos(Photo.objects.filter(pk=added_photo.pk))
    assert list(ModelVersion.objects.all()) == [earlier_version]
    assert (identify_name(0), jobs.get_next_due_job().automatic) == ("Ada", True)


def test_deleting_untrained_photo_keeps_versions(people):
    run_job()
    version = active()
    [added_photo] = add_crops(people[0], [get_crop(0, 6)])
    delete_photos(Photo.objects.filter(pk=added_photo.pk))
    assert active() == version


def test_merge_keeps_versions_until_target_is_erased(people):
    run_job()
    version, served_directions = active(), get_snapshot().get_index(Audience.PUBLIC).whitening.directions
    target = create_person("Ada Lovelace", origin=Origin.ADMIN, visibility=Visibility.PUBLIC)
    merge_records(people[0], target)
    assert (active(), identify_name(0)) == (version, "Ada Lovelace")
    assert np.array_equal(get_snapshot().get_index(Audience.PUBLIC).whitening.directions, served_directions)

    set_visibility(target, Visibility.PRIVATE)
    assert len(get_snapshot().get_index(Audience.PUBLIC).whitening.directions) == 0
    erase_people([target.pk])
    assert not ModelVersion.objects.exists()


def test_worker_restart_keeps_rollback_across_descriptors(people):
    run_job()
    first = active()
    enrol_person("Dee", 3)
    run_job(descriptor="pixels")
    run_job(Job.Kind.ACTIVATE, version=first)
    tasks.check_gallery_once.__wrapped__()
    run_automatic_job()
    assert active() == first

    enrol_person("Eve", 4)
    run_automatic_job()
    assert active().person_count == 5


def test_pixels_descriptor_flags_only_wrong_photos():
    person = create_person("Ada", origin=Origin.ADMIN)
    add_crops(person, get_crops(6, range(10)))
    [wrong_photo] = add_unscreened(person, [get_crop(7, 5)])
    run_job(descriptor="pixels")
    assert list(Photo.objects.filter(is_quarantined=True)) == [wrong_photo]


def test_rollback_releases_outliers_of_previous_descriptor(people):
    run_job()
    first = active()
    Photo.objects.filter(pk=people[0].photos.first().pk).update(review_reason=ReviewReason.OUTLIER, is_quarantined=True)
    run_job(Job.Kind.ACTIVATE, version=first)
    assert not Photo.objects.filter(is_quarantined=True).exists()
