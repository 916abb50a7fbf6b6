import pytest

from gallery.audience import Audience
from gallery.errors import OperationRejectedError
from gallery.models import Photo, Visibility
from gallery.photos import MAX_PHOTOS_PER_PERSON
from gallery.review import approve_people, get_people_to_review
from recognition.enrolment.selection import REJECTION_MESSAGES
from recognition.enrolment.store import add_crops
from recognition.training.models import PhotoEmbedding
from recognition.vision.quality import QualityIssue
from tests.support.galleries import enrol_person, get_crops, identify_name


def test_one_call_is_one_sitting_and_counts_at_once(member):
    saved = add_crops(member, get_crops(0))
    assert (len(saved), len({photo.capture_session_id for photo in saved}), PhotoEmbedding.objects.count()) == (5, 1, 5)
    assert identify_name(0, Audience.PUBLIC) == "Ada"
    add_crops(member, get_crops(0, range(6, 10)))
    assert not get_people_to_review().exists()


def test_past_the_limit_nothing_is_stored(member):
    with pytest.raises(OperationRejectedError, match="at most 200 photos"):
        add_crops(member, get_crops(0, [0]) * (MAX_PHOTOS_PER_PERSON + 1))
    assert not Photo.objects.exists()


def test_a_member_cannot_put_their_name_on_a_hidden_persons_face(member):
    shy = enrol_person("Shy", 1, Visibility.PRIVATE)
    add_crops(member, get_crops(0))
    add_crops(member, get_crops(1, range(5, 10)))
    member.refresh_from_db()
    assert (member.duplicate_candidate, member.photos.filter(is_quarantined=True).count()) == (shy, 5)
    assert "Shy" not in member.review_reason
    assert [identify_name(0, Audience.PUBLIC), identify_name(1, Audience.PUBLIC), identify_name(1)] == [
        "Ada",
        None,
        "Shy",
    ]
    # Their own camera takes the photos as it would any others, so it does not give the match away.
    assert identify_name(1, Audience.MEMBERS, member) == "Ada"
    approve_people([member.pk])
    assert identify_name(1, Audience.PUBLIC) == "Ada"


def test_two_newcomers_with_one_face_are_flagged(db):
    first, second = enrol_person("Ada", 0, approved=False), enrol_person("Also Ada", 0, approved=False)
    second.refresh_from_db()
    assert second.duplicate_candidate == first


def test_a_newcomer_cannot_hold_back_an_approved_persons_photos(member):
    enrol_person("Impostor", 0, approved=False)
    add_crops(member, get_crops(0))
    assert identify_name(0, Audience.PUBLIC) == "Ada"


def test_an_admins_own_photos_are_held_too_when_they_match_someone_else(admin):
    enrol_person("Twin", 0)
    saved = add_crops(admin, get_crops(0))
    assert {(bool(photo.review_reason), photo.is_quarantined) for photo in saved} == {(True, True)}


def test_every_hint_has_words_for_a_file():
    assert REJECTION_MESSAGES.keys() == set(QualityIssue)
