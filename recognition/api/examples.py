"""Examples: the subjects' photos."""

import hashlib
import math
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from ninja import Body, Query, Router, Status

from gallery.models import Origin, Photo, ReviewReason
from gallery.names import clean_name
from gallery.people import create_person
from gallery.photos import delete_photos
from gallery.revisions import lock_gallery
from recognition.api.errors import ApiError, ErrorCode
from recognition.api.images import IMAGE_BODY, get_uploaded_image
from recognition.api.schemas import ERRORS, AddedExample, Deleted, DetectionOptions, Example, ExamplePage, PageOptions
from recognition.api.scope import find_subjects, get_managed_photo, get_managed_photos
from recognition.decoding import read_uploaded_image
from recognition.enrolment.screening import Contributor, Screener
from recognition.enrolment.selection import crop_single_face
from recognition.enrolment.store import UnsavedPhoto, save_photos
from recognition.runtime import get_runtime

router = Router(tags=["Examples"])

MAX_IDS_PER_REQUEST = 10_000
QUARANTINED = "This example {}, so it is not used until an admin has reviewed it."
DEFAULT_DOUBT = "looks like someone else on this site"
DOUBTS: dict[str, str] = {
    ReviewReason.INCONSISTENT: "does not seem to show the same person as the subject’s others",
    ReviewReason.ERASED_FACE: "belongs to a suspended subject",
}
JPEG_REPLY = {"responses": {200: {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}}}


@router.post(
    "/faces", response={201: AddedExample, **ERRORS}, openapi_extra=IMAGE_BODY, url_name="faces", exclude_none=True
)
def add_example(request: HttpRequest, subject: str, options: Query[DetectionOptions]) -> Status[AddedExample]:
    """The image must show one face. The subject is made if need be, and is recognised at once."""
    name = clean_name(subject)
    crop = crop_single_face(
        read_uploaded_image(get_uploaded_image(request)).frame, get_runtime().detector, options.det_prob_threshold
    )
    # As in CompreFace, the same image can be added twice. Copies share a sitting, so none is tested on another.
    unsaved_photo = UnsavedPhoto.from_crop(
        crop,
        get_runtime().model_store.get_active_descriptor(),
        capture_session_id=UUID(bytes=hashlib.sha256(crop.jpeg).digest()[:16]),
    )
    screener = Screener.load(Contributor.BULK, unsaved_photo.descriptor)
    with lock_gallery():
        person = find_subjects(name).first() or create_person(name, origin=Origin.API)
        [photo] = save_photos(screener, person, [unsaved_photo])
    message = QUARANTINED.format(DOUBTS.get(photo.review_reason, DEFAULT_DOUBT)) if photo.is_quarantined else None
    return Status(201, AddedExample(image_id=photo.pk, subject=person.name, message=message))


@router.get("/faces", response={200: ExamplePage, **ERRORS}, url_name="faces")
def list_examples(request: HttpRequest, options: Query[PageOptions], subject: str = "") -> ExamplePage:
    photos = get_managed_photos().filter(person__in=find_subjects(subject)) if subject else get_managed_photos()
    total, start = photos.count(), options.page * options.size
    return ExamplePage(
        faces=_examples(photos.order_by("created", "pk")[start : start + options.size]),
        page_number=options.page,
        page_size=options.size,
        total_pages=math.ceil(total / options.size),
        total_elements=total,
    )


@router.delete("/faces", response={200: Deleted, **ERRORS}, url_name="faces")
def delete_examples_of_subject(request: HttpRequest, subject: str) -> Deleted:
    """Unlike in CompreFace, leaving `subject` empty does not delete every example."""
    if not subject.strip():
        raise ApiError(ErrorCode.INVALID, "Name a subject. To delete everyone, use DELETE /subjects.")
    return Deleted(deleted=delete_photos(get_managed_photos().filter(person__in=find_subjects(subject))))


@router.post("/faces/delete", response={200: list[Example], **ERRORS}, url_name="delete_faces")
def delete_examples(request: HttpRequest, image_ids: Body[list[UUID]]) -> list[Example]:
    """Returns those that were deleted. Unknown ids are ignored."""
    if len(image_ids) > MAX_IDS_PER_REQUEST:
        raise ApiError(ErrorCode.INVALID, f"At most {MAX_IDS_PER_REQUEST} examples can be deleted at once.")
    return _delete(image_ids)


@router.delete("/faces/{image_id}", response={200: Example, **ERRORS}, url_name="face")
def delete_example(request: HttpRequest, image_id: str) -> Example:
    with lock_gallery():
        return _delete([get_managed_photo(image_id).pk])[0]


@router.get("/faces/{image_id}/img", response={200: None, **ERRORS}, openapi_extra=JPEG_REPLY, url_name="face_image")
def download_example(request: HttpRequest, image_id: str) -> HttpResponse:
    """The face's crop. The rest of the image was never stored."""
    return HttpResponse(bytes(get_managed_photo(image_id).jpeg), content_type="image/jpeg")


def _examples(photos: QuerySet[Photo]) -> list[Example]:
    return [Example(image_id=pk, subject=name) for pk, name in photos.values_list("pk", "person__name")]


def _delete(image_ids: list[UUID]) -> list[Example]:
    with lock_gallery():
        photos = get_managed_photos().filter(pk__in=image_ids)
        deleted = _examples(photos)
        delete_photos(photos)
        return deleted
