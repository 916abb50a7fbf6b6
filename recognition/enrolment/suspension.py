"""Keeps a second record of a face from naming someone who has withdrawn their consent."""

from gallery.models import Person, ReviewReason
from gallery.review import suspend_person
from recognition.enrolment.duplicates import WHOLE_BATCH_FRACTION, load_gallery
from recognition.runtime import get_runtime
from recognition.training.photo_embeddings import load_person_embeddings
from recognition.vision.verification import group_by_matching_identity


def suspend_other_records(person: Person) -> int:
    """Suspends each record without an account that shows `person`'s face, and returns their count.

    Someone with an account gave their own consent, which a lookalike cannot withdraw.
    """
    gallery = load_gallery(get_runtime().model_store.get_active_descriptor())
    other_faces = person.photos.filter(review_reason__in=[ReviewReason.INCONSISTENT, ReviewReason.OUTLIER])
    matching_ids = []
    for _, person_embeddings in load_person_embeddings(Person.objects.filter(pk=person.pk), gallery.descriptor):
        is_other_face = person_embeddings.get_mask(set(other_faces.values_list("pk", flat=True)))
        embeddings = (
            person_embeddings.embeddings if is_other_face.all() else person_embeddings.embeddings[~is_other_face]
        )
        matches = group_by_matching_identity(gallery.screening_matcher, embeddings)
        matching_ids = [pk for pk, indices in matches.items() if len(indices) >= WHOLE_BATCH_FRACTION * len(embeddings)]
    records = list(Person.objects.filter(pk__in=matching_ids, user=None).exclude(pk=person.pk))
    for record in records:
        suspend_person(record)
    return len(records)
