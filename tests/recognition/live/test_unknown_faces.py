from datetime import timedelta
from unittest import mock

import pytest
from django.db.models import F

from gallery.erasure import erase_people
from gallery.models import AuditEntry, Origin, Person, Visibility
from gallery.people import create_person
from gallery.review import approve_people
from gallery.revisions import lock_gallery, record_change
from gallery.signals import maintenance_tick
from recognition.live import executors
from recognition.live.models import UnknownFaceCluster, UnknownFaceCrop
from recognition.live.unknown_faces import clustering, retention
from recognition.live.unknown_faces.clustering import record_visit
from tests.support.html_forms import parse_form


def set_learning(on):
    with lock_gallery() as site:
        site.learn_strangers = on
        site.save()
        record_change()


def visit(sitter, which=slice(3)):
    UnknownFaceCluster.objects.update(last_seen=F("last_seen") - timedelta(minutes=5))
    record_visit(sitter.get_crops(which))


@pytest.fixture
def returning(db, ada):
    set_learning(True)
    visit(ada)
    visit(ada, slice(3, 6))
    return UnknownFaceCluster.objects.get()


def test_a_camera_keeps_crops_only_while_learning_is_on_and_says_so(open_camera, client, ada, socket_server):
    socket_server.set_frame_interval(0.2)
    camera = open_camera()
    assert not any("learning" in camera.request_reply(frame) for frame in ada.clip)
    executors.UNKNOWN_FACES.submit(int).result()
    assert not UnknownFaceCrop.objects.exists()

    set_learning(True)
    assert '<p id="learning-notice" class="notice warning" role="status">' in client.get("/live/").text
    assert camera.play_until(ada.clip, lambda reply: UnknownFaceCrop.objects.exists())["learning"] is True
    set_learning(False)
    assert not UnknownFaceCrop.objects.exists()


def test_only_a_stranger_who_returns_is_offered(returning, admin_client, ben):
    visit(ben)
    record_visit(ben.get_crops(slice(3, 6)))
    assert list(UnknownFaceCluster.objects.order_by("pk").values_list("visit_count", flat=True)) == [2, 1]
    page = admin_client.get("/manage/strangers/")
    assert list(page.context["page"]) == [returning]
    crop = returning.crops.first()
    assert admin_client.get(f"/manage/strangers/photos/{crop.pk}/").content == crop.jpeg


@pytest.mark.parametrize("state", ["hidden", "not yet approved", "photos held", "enrolled twice"])
def test_nobody_who_has_enrolled_is_kept(make_member, ada, state):
    person = ada.enrol(make_member("Ada", Visibility.PRIVATE, approved=state != "not yet approved"))
    if state == "enrolled twice":
        approve_people([ada.enrol(make_member("Ada again")).pk])
    person.photos.update(is_quarantined=state == "photos held")
    record_change([person.pk])
    set_learning(True)
    visit(ada, slice(5, 8))
    assert not UnknownFaceCluster.objects.exists()


@pytest.mark.parametrize("origin", Origin)
def test_stranger_is_deleted_when_added_to_gallery(returning, ada, ben, origin):
    visit(ben)
    ada.enrol(create_person("Ada", origin=origin, approved=origin != Origin.SELF))
    assert list(UnknownFaceCluster.objects.values_list("visit_count", flat=True)) == [1]


def test_naming_needs_agreement_and_makes_a_person(returning, admin_client):
    url, fields = f"/manage/strangers/{returning.pk}/name/", {"name": "Zoë O'Brien-李", "visibility": "private"}
    assert "has agreed" in admin_client.post(url, fields, follow=True).text
    assert "control characters" in admin_client.post(url, {**fields, "name": "a\x1bb", "agreed": 1}, follow=True).text
    admin_client.post(url, {**fields, "agreed": 1})
    assert "already been named" in admin_client.post(url, {**fields, "agreed": 1}, follow=True).text
    person = Person.objects.get(name="Zoë O'Brien-李")
    assert (person.photos.count(), person.approved, person.visibility) == (6, True, "private")
    assert not UnknownFaceCrop.objects.exists()
    assert AuditEntry.objects.get().person == person


def test_stale_page_names_only_displayed_crops_and_reports_no_false_deletion(returning, admin_client):
    path = f"/manage/strangers/{returning.pk}/"
    fields = parse_form(admin_client.get("/manage/strangers/"), path + "name/")
    later_crop = returning.crops.first()
    later_crop.pk = None
    later_crop.save(force_insert=True)
    admin_client.post(path + "name/", fields | {"name": "Ann", "visibility": "private", "agreed": "on"})
    assert Person.objects.get(name="Ann").photos.count() == 6
    assert "Nothing was deleted" in admin_client.post(path + "discard/", follow=True).text


def test_discarding_deletes_the_crops(returning, admin_client):
    admin_client.post(f"/manage/strangers/{returning.pk}/discard/")
    assert not UnknownFaceCrop.objects.exists()
    assert AuditEntry.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_crops_expire_one_by_one(returning):
    UnknownFaceCrop.objects.filter(pk=returning.crops.first().pk).update(created=F("created") - timedelta(days=7))
    maintenance_tick.send(None)
    assert returning.crops.count() == 5
    UnknownFaceCrop.objects.update(created=F("created") - timedelta(days=7))
    maintenance_tick.send(None)
    assert not UnknownFaceCluster.objects.exists()


def test_erasure_reaches_the_time_when_they_were_a_stranger(returning, ada, ben):
    visit(ben)
    with mock.patch.object(retention, "delete_clusters"):  # as if enrolment had missed the cluster
        person = ada.enrol(create_person("Ada", origin=Origin.IMPORT))
    assert UnknownFaceCluster.objects.count() == 2
    erase_people([person.pk])
    assert list(UnknownFaceCluster.objects.values_list("visit_count", flat=True)) == [1]


def test_storage_is_bounded(returning, ada, ben, monkeypatch):
    monkeypatch.setattr(clustering, "MAX_CLUSTER_COUNT", 2)
    for _ in range(3):
        visit(ada)
    assert returning.crops.count() == clustering.MAX_CROPS_PER_CLUSTER
    passer_by = UnknownFaceCluster.objects.create()
    visit(ben)
    assert UnknownFaceCluster.objects.count() == 2
    assert UnknownFaceCluster.objects.filter(pk__in=[returning.pk, passer_by.pk]).get() == returning
