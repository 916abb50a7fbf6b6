"""Subjects: the people made through the API."""

from django.http import HttpRequest
from ninja import Router, Status

from gallery.audit import record_audit_entry
from gallery.erasure import erase_people
from gallery.models import Origin
from gallery.names import clean_name
from gallery.people import create_person, rename_person
from gallery.revisions import lock_gallery
from recognition.api.errors import ApiError, ErrorCode
from recognition.api.schemas import ERRORS, Deleted, Subject, Subjects, Updated
from recognition.api.scope import find_subjects, get_existing_subjects, get_managed_people, is_same_subject
from recognition.enrolment.screening import Contributor, Screener
from recognition.enrolment.transfers import merge_people
from recognition.reporting import format_count

router = Router(tags=["Subjects"])


@router.get("/subjects", response={200: Subjects, **ERRORS}, url_name="subjects")
def list_subjects(request: HttpRequest) -> Subjects:
    return Subjects(subjects=sorted(set(get_managed_people().values_list("name", flat=True))))


@router.post("/subjects", response={201: Subject, **ERRORS}, url_name="subjects")
def add_subject(request: HttpRequest, body: Subject) -> Status[Subject]:
    with lock_gallery():
        if find_subjects(body.subject).exists():
            raise ApiError(ErrorCode.SUBJECT_EXISTS, "Subject already exists")
        return Status(201, Subject(subject=create_person(body.subject, origin=Origin.API).name))


@router.delete("/subjects", response={200: Deleted, **ERRORS}, url_name="subjects")
def delete_all_subjects(request: HttpRequest) -> Deleted:
    """Erases everyone who was made through the API."""
    if request.GET or b"subject" in request.body:  # whoever sent subject=Ada did not mean to erase everyone
        raise ApiError(
            ErrorCode.INVALID, "This deletes every subject and takes no parameters. For one, use /subjects/NAME."
        )
    with lock_gallery():
        return Deleted(deleted=_erase(list(get_managed_people().values_list("pk", flat=True))))


@router.put("/subjects/{path:name}", response={200: Updated, **ERRORS}, url_name="subject")
def rename_subject(request: HttpRequest, name: str, body: Subject) -> Updated:
    """If the new name is already a subject's, the two are merged."""
    new_name = clean_name(body.subject)
    screener = Screener.load(Contributor.BULK)
    with lock_gallery():
        people = [person for person in get_existing_subjects(name) if person.name != new_name]
        for person in people:
            # A change of case merges only with that exact spelling.
            changes_case = is_same_subject(person.name, new_name)
            namesakes = get_managed_people().filter(name=new_name) if changes_case else find_subjects(new_name)
            if namesake := namesakes.first():
                merge_people(screener, person, namesake)
            else:
                rename_person(person, new_name)
    return Updated(updated=bool(people))


@router.delete("/subjects/{path:name}", response={200: Subject, **ERRORS}, url_name="subject")
def delete_subject(request: HttpRequest, name: str) -> Subject:
    """Erases the subject with all their examples."""
    with lock_gallery():
        people = get_existing_subjects(name)
        _erase([person.pk for person in people])
    return Subject(subject=people[0].name)


def _erase(person_ids: list[int]) -> int:
    if count := erase_people(person_ids):
        record_audit_entry(None, f"Erased {format_count(count, 'person', 'people')} through the API")
    return count
