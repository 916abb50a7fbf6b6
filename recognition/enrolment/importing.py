"""Import a folder of people. Each person is one transaction, so an interrupted import can simply be run again."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from gallery.audience import Audience
from gallery.decisions.deleted_files import FileRemoval, load_deleted_files
from gallery.errors import OperationRejectedError
from gallery.models import AuditEntry, Origin, Person, Photo, ReviewReason, SiteSettings, Visibility
from gallery.names import clean_name, normalise_search_text
from gallery.people import create_person, set_visibility
from gallery.photos import MAX_PHOTOS_PER_PERSON
from gallery.revisions import lock_gallery
from recognition.enrolment.clips import CROPS_PER_CLIP, select_clip_crops
from recognition.enrolment.directory_identity import (
    find_earlier_import,
    find_same_name_record,
    get_imported_people,
    get_mixture_reason,
)
from recognition.enrolment.duplicates import find_duplicate_records
from recognition.enrolment.photos import read_photo
from recognition.enrolment.screening import Contributor, QuarantineReasons, Screener
from recognition.enrolment.selection import crop_single_face
from recognition.enrolment.store import UnsavedPhoto, save_photos
from recognition.media.errors import InvalidMediaError, describe_error
from recognition.media.files import is_media, is_video, list_entries, list_files
from recognition.media.images import check_file_size
from recognition.parallel import map_in_threads
from recognition.runtime import get_runtime

PHOTO_LIMIT_MESSAGE = f"A person can have at most {MAX_PHOTOS_PER_PERSON} photos."
DELETED_FILE = "Its photo was deleted from this site. To import it again, add --include-deleted."
ERASED_PERSON = "This person was erased. To import them again, add --include-deleted."


@dataclass(frozen=True)
class PersonDirectory:
    path: Path
    name: str
    files: list[Path]


@dataclass(frozen=True)
class FileResult:
    """What one file gave: drafts, or a reason, or who has each photo that it gave in an earlier import."""

    file: Path
    unsaved_photos: list[UnsavedPhoto] = field(default_factory=list)
    reason: str = ""
    owner_ids: list[int] = field(default_factory=list)
    removal: FileRemoval | None = None  # why the site no longer has what an earlier import made of the file


@dataclass
class ImportSummary:
    new_person_count: int = 0
    photo_count: int = 0
    known_file_count: int = 0
    published_count: int = 0
    hidden_ids: set[int] = field(default_factory=set)
    duplicate_names: list[str] = field(default_factory=list)
    duplicate_pairs: list[tuple[str, str]] = field(
        default_factory=list
    )  # names of two records that seem to show one face
    inconsistent_files: list[Path] = field(default_factory=list)
    quarantined_counts: Counter[str] = field(
        default_factory=Counter
    )  # other quarantined photos, by the name of their folder


def list_person_directories(root: Path, on_skip: Callable[[Path, str], None]) -> list[PersonDirectory]:
    folders = []
    for entry in list_entries(root):
        if not entry.is_dir():
            on_skip(entry, "It is not inside a person’s folder.")
            continue
        try:
            folders.append(PersonDirectory(entry, clean_name(entry.name), list_files(entry)))
        except OperationRejectedError as error:
            on_skip(entry, str(error))
    return folders


def is_hidden_on_purpose(person: Person) -> bool:
    """An admin has dealt with them, or they may be the member of that name who chose not to be public."""
    namesakes = Person.objects.filter(origin=Origin.SELF, normalised_name=normalise_search_text(person.name))
    return AuditEntry.objects.filter(person=person).exists() or namesakes.exclude(visibility=Visibility.PUBLIC).exists()


def about_to_be_public(folders: list[PersonDirectory]) -> set[int]:
    names = {directory.name for directory in folders}
    hidden = get_imported_people().exclude(visibility=Visibility.PUBLIC)
    return {person.pk for person in hidden if person.name in names and not is_hidden_on_purpose(person)}


class Importer:
    def __init__(
        self,
        public: bool,
        on_skip: Callable[[Path, str], None],
        on_progress: Callable[[], object],
        include_deleted: bool = False,
    ) -> None:
        self.summary = ImportSummary()
        self._public = public
        self._on_skip = on_skip
        self._on_progress = on_progress
        self._model = get_runtime().model
        self._descriptor = get_runtime().model_store.get_active_descriptor()
        self._owners = dict(Photo.objects.exclude(digest="").values_list("digest", "person_id"))
        self._deleted_files = {} if include_deleted else load_deleted_files()
        self._run = uuid.uuid4()
        self._going_public: set[int] = set()
        self._new_ids: set[int] = set()
        self._screener = Screener.load(Contributor.BULK, self._descriptor)
        self._checked_to = self._screener.gallery.revision

    def import_directories(self, folders: list[PersonDirectory]) -> ImportSummary:
        if self._public:
            self._going_public = about_to_be_public(folders)
        work = ((directory.name, file) for directory in folders for file in directory.files)
        prepared = map_in_threads(lambda item: self._prepare(*item), work)
        for directory in folders:
            if not directory.files:
                self._on_skip(directory.path, "The folder is empty.")
            fresh, owners, removals = self._collect(islice(prepared, len(directory.files)))
            if FileRemoval.PERSON_ERASED in removals.values() and not find_earlier_import(directory.name, owners):
                self._on_skip(directory.path, ERASED_PERSON)  # with its new files, which would bring them back too
                continue
            for file in removals:
                self._on_skip(file, DELETED_FILE)
            if reason := get_mixture_reason(directory.path, {result.file: result.unsaved_photos for result in fresh}):
                self._on_skip(directory.path, reason)
            else:
                self._save(directory.name, fresh, owners)
        self.summary.duplicate_pairs = list(self._find_rival_pairs())
        return self.summary

    def _prepare(self, name: str, file: Path) -> FileResult:
        if not is_media(file):
            return FileResult(file, reason="It is not a photo or a video.")
        try:
            return self._read(name, file)
        except (InvalidMediaError, OSError) as error:
            return FileResult(file, reason=describe_error(error))

    def _read(self, name: str, file: Path) -> FileResult:
        is_clip = is_video(file)
        with file.open("rb") as stream:
            if not is_clip:
                check_file_size(stream)
            # With the folder's name in it, a digest finds its person again after a rename or a merge.
            source = hashlib.file_digest(stream, lambda: hashlib.sha256(name.encode())).hexdigest()[:60]
            digests = [f"{source}-{number}" for number in range(CROPS_PER_CLIP)]
            if owners := [self._owners[digest] for digest in digests if digest in self._owners]:
                return FileResult(file, owner_ids=owners)
            stream.seek(0)
            file_digest = hashlib.file_digest(stream, "sha256").hexdigest()
            if removal := self._deleted_files.get(source) or self._deleted_files.get(file_digest):
                return FileResult(file, removal=removal)
            crops = (
                select_clip_crops(file, self._model)
                if is_clip
                else [crop_single_face(read_photo(stream), self._model.locator)]
            )
        capture_session_id = uuid.uuid5(self._run, ascii(file if is_clip else file.parent))
        unsaved_photos = [
            UnsavedPhoto.from_crop(crop, self._descriptor, capture_session_id, digests[row])
            for row, crop in enumerate(crops)
        ]
        for unsaved_photo in unsaved_photos:
            unsaved_photo.photo.file_digest = file_digest
        return FileResult(file, unsaved_photos)

    def _collect(self, results: Iterator[FileResult]) -> tuple[list[FileResult], Counter[int], dict[Path, FileRemoval]]:
        """The files with something new, each person's count of photos from the others, and the deleted files."""
        removals: dict[Path, FileRemoval] = {}
        fresh: list[FileResult] = []
        owners: Counter[int] = Counter()
        for result in results:
            self._on_progress()
            if result.owner_ids:
                owners.update(result.owner_ids)
                self.summary.known_file_count += 1
            elif result.removal:
                removals[result.file] = result.removal
            elif result.reason or len(fresh) >= MAX_PHOTOS_PER_PERSON:
                self._on_skip(result.file, result.reason or PHOTO_LIMIT_MESSAGE)
            else:
                fresh.append(result)
        return fresh, owners, removals

    def _save(self, name: str, fresh: list[FileResult], owners: Counter[int]) -> None:
        if not fresh and not owners:
            return
        screener = self._get_screener()
        with lock_gallery():
            person = find_earlier_import(name, owners) or self._find_or_create(name, fresh)
            if person is None:
                return
            verdicts = self._add(screener, person, fresh)
            if self._public and person.visibility != Visibility.PUBLIC and not is_hidden_on_purpose(person):
                set_visibility(person, Visibility.PUBLIC)
                self.summary.published_count += 1
                verdicts |= screener.screen_publication(person)
        self._count_quarantined(name, fresh, verdicts)
        if person.visibility != Visibility.PUBLIC:
            self.summary.hidden_ids.add(person.pk)

    def _get_screener(self) -> Screener:
        """Reads the gallery again only for people who came another way: doing it for each folder would be slow."""
        since, self._checked_to = self._checked_to, SiteSettings.load().revision
        if Person.objects.filter(revision__gt=since).exclude(origin=Origin.IMPORT).exists():
            self._screener = Screener.load(Contributor.BULK, self._descriptor)
        return replace(self._screener, exempt_ids=self._going_public)

    def _find_or_create(self, name: str, fresh: list[FileResult]) -> Person | None:
        if not (
            unsaved_photos := [unsaved_photo for result in fresh for unsaved_photo in result.unsaved_photos][
                :MAX_PHOTOS_PER_PERSON
            ]
        ):
            return None
        if namesake := find_same_name_record(
            name, unsaved_photos, Visibility.PUBLIC if self._public else Visibility.PRIVATE
        ):
            return namesake
        if Person.objects.filter(name=name).exists():
            self.summary.duplicate_names.append(name)
        self.summary.new_person_count += 1
        person = create_person(name, origin=Origin.IMPORT)
        self._new_ids.add(person.pk)
        return person

    def _add(self, screener: Screener, person: Person, fresh: list[FileResult]) -> QuarantineReasons:
        room = MAX_PHOTOS_PER_PERSON - person.photos.count()
        unsaved_photos: dict[str, UnsavedPhoto] = {}
        for result in fresh:
            if result.unsaved_photos[0].photo.digest in unsaved_photos:
                self._on_skip(result.file, "It is a copy of another file in the folder.")
            elif len(unsaved_photos) >= room:
                self._on_skip(result.file, PHOTO_LIMIT_MESSAGE)
            else:
                unsaved_photos |= {
                    unsaved_photo.photo.digest: unsaved_photo
                    for unsaved_photo in result.unsaved_photos[: room - len(unsaved_photos)]
                }
        saved = save_photos(screener, person, list(unsaved_photos.values()))
        self.summary.photo_count += len(saved)
        return {photo.pk: ReviewReason(photo.review_reason) for photo in saved if photo.is_quarantined}

    def _count_quarantined(self, name: str, fresh: list[FileResult], verdicts: QuarantineReasons) -> None:
        inconsistent_ids = {pk for pk, reason in verdicts.items() if reason == ReviewReason.INCONSISTENT}
        self.summary.inconsistent_files += [
            result.file
            for result in fresh
            if any(unsaved_photo.photo.pk in inconsistent_ids for unsaved_photo in result.unsaved_photos)
        ]
        if other_count := len(verdicts) - len(inconsistent_ids):
            self.summary.quarantined_counts[name] += other_count

    def _find_rival_pairs(self) -> Iterator[tuple[str, str]]:
        """The names of each new person and of another record of their face, unless they are flagged for that."""
        for person_id, name in get_imported_people().filter(review_reason="").values_list("pk", "name"):
            rivals = find_duplicate_records(person_id, Audience.ADMINS) if person_id in self._new_ids else {}
            yield from ((name, rivals[pk]) for pk in rivals if pk > person_id or pk not in self._new_ids)
