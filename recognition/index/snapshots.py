"""The gallery at one revision, ready to match against."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gallery.audience import Audience
from recognition.training.versions import LoadedTransform
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.matching import Matcher
from recognition.vision.numeric.arrays import Floats


@dataclass(frozen=True, slots=True)
class GalleryRecord:
    name: str
    audiences: frozenset[Audience]
    active_embeddings: Floats | None  # the vectors that count for others
    all_embeddings: Floats | None  # the same array, unless some photos are held for review


@dataclass(frozen=True)
class AudienceIndex:
    """What one audience sees."""

    whitening: WhiteningTransform
    embeddings_by_person: Mapping[int, Floats]
    matcher: Matcher


class GallerySnapshot:
    """Never changes and makes no query. Matchers are built on first use, which may take a second."""

    def __init__(
        self,
        revision: int,
        descriptor: Descriptor,
        target_fpir: float,
        spaces: Sequence[LoadedTransform],
        records: Mapping[int, GalleryRecord],
    ) -> None:
        self.revision = revision
        self.descriptor = descriptor
        self.target_fpir = target_fpir
        self.transforms = spaces
        self.records = records
        self.names: Mapping[int, str] = {person_id: record.name for person_id, record in records.items()}
        self._indexes: dict[Audience, AudienceIndex] = {}
        self._overlays: dict[tuple[Audience, int], Matcher] = {}
        self._building = threading.Lock()

    def get_matcher(self, audience: Audience, own_person_id: int | None = None) -> Matcher:
        """The same object, from snapshot to snapshot, while nothing that this viewer may see changes."""
        view = self.get_index(audience)
        record = self.records.get(own_person_id) if own_person_id else None
        if (
            not own_person_id
            or record is None
            or record.all_embeddings is None
            or record.all_embeddings is view.embeddings_by_person.get(own_person_id)
        ):
            return view.matcher
        if (audience, own_person_id) not in self._overlays:
            self._overlays[audience, own_person_id] = view.matcher.with_overlay(own_person_id, record.all_embeddings)
        return self._overlays[audience, own_person_id]

    @cached_property
    def screening_matcher(self) -> Matcher:
        """With the people and photos that await review too. It tells who is enrolled, and serves no viewer."""
        view = self.get_index(Audience.ADMINS)
        waiting = {
            pk: record.all_embeddings
            for pk, record in self.records.items()
            if record.all_embeddings is not view.embeddings_by_person.get(pk)
        }
        return view.matcher.with_changes(waiting) if waiting else view.matcher

    def get_index(self, audience: Audience) -> AudienceIndex:
        if audience not in self._indexes:
            with self._building:
                if audience not in self._indexes:
                    self._indexes[audience] = self._build(audience, None)
        return self._indexes[audience]

    def reuse_matchers(self, earlier: GallerySnapshot) -> None:
        """Brings forward the matchers that were in use, recomputing only the people who changed."""
        reusable = earlier.descriptor is self.descriptor and earlier.target_fpir == self.target_fpir
        for audience, view in earlier._indexes.copy().items():
            self._indexes[audience] = self._build(audience, view if reusable else None)
        for (audience, person_id), overlay in earlier._overlays.copy().items():
            same_view = self._indexes.get(audience) is earlier._indexes[audience]
            if same_view and self.records.get(person_id) is earlier.records[person_id]:
                self._overlays[audience, person_id] = overlay

    def _build(self, audience: Audience, earlier: AudienceIndex | None) -> AudienceIndex:
        visible = {person_id: record for person_id, record in self.records.items() if audience in record.audiences}
        people = {
            person_id: record.active_embeddings
            for person_id, record in visible.items()
            if record.active_embeddings is not None
        }
        # A space that was fitted to someone now hidden would let them change what this audience sees.
        allowed = [fitted for fitted in self.transforms if fitted.person_ids <= visible.keys()]
        space = max(allowed, key=lambda fitted: len(fitted.person_ids)).whitening if allowed else self.descriptor.space

        changes = None
        if earlier and earlier.whitening is space:
            everyone = people.keys() | earlier.embeddings_by_person.keys()
            changes = {
                each: people.get(each)
                for each in everyone
                if people.get(each) is not earlier.embeddings_by_person.get(each)
            }
            if not changes:
                return earlier
        for twin in self._indexes.values():
            if twin.whitening is space and twin.embeddings_by_person.keys() == people.keys():
                return twin
        if earlier and changes:
            return AudienceIndex(space, people, earlier.matcher.with_changes(changes))
        return AudienceIndex(space, people, Matcher.build(self.descriptor, space, people, self.target_fpir))
