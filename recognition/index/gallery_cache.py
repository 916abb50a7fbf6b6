"""One process's copy of the gallery, kept current by polling the site's revision."""

import threading

from gallery.audience import get_audiences
from gallery.models import Erasure, Person, SiteSettings
from recognition.index.snapshots import GalleryRecord, GallerySnapshot
from recognition.training.model_store import ModelStore
from recognition.training.photo_embeddings import load_person_embeddings
from recognition.training.versions import load_active_transforms
from recognition.vision.descriptors.descriptor import Descriptor


class GalleryCache:
    """Thread-safe."""

    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._snapshot: GallerySnapshot | None = None

    def refresh_snapshot(self) -> GallerySnapshot:
        """Catches up with the database. It makes one query when nothing has changed."""
        if (snapshot := self._snapshot) and snapshot.revision == SiteSettings.load().revision:
            return snapshot
        with self._lock:
            # The revision is read first, so whatever is committed during the reading is read again next time.
            site = SiteSettings.load()
            if self._snapshot is None or self._snapshot.revision != site.revision:
                self._snapshot = self._build_snapshot(self._snapshot, site)
            return self._snapshot

    def _build_snapshot(self, earlier: GallerySnapshot | None, site: SiteSettings) -> GallerySnapshot:
        spec = self._store.get_active_spec()
        descriptor = self._store.load_descriptor(spec)
        if earlier and earlier.descriptor.fingerprint == descriptor.fingerprint and earlier.revision < site.revision:
            records = {**earlier.records, **_read_records(earlier.revision, descriptor)}
            for erased in Erasure.objects.filter(revision__gt=earlier.revision).values_list("person_id", flat=True):
                records.pop(erased, None)
        else:
            records = _read_records(-1, descriptor)
        transforms = load_active_transforms(self._store, spec, known=earlier.transforms if earlier else ())
        snapshot = GallerySnapshot(site.revision, descriptor, site.stranger_rate, transforms, records)
        if earlier:
            snapshot.reuse_matchers(earlier)
        return snapshot


def _read_records(after_revision: int, descriptor: Descriptor) -> dict[int, GalleryRecord]:
    changed = Person.objects.filter(revision__gt=after_revision)
    embeddings = {}
    for person_id, person_embeddings in load_person_embeddings(changed, descriptor):
        shared = person_embeddings.drop_rows(person_embeddings.is_quarantined).embeddings
        embeddings[person_id] = shared if len(shared) else None, person_embeddings.embeddings
    rows = changed.values_list("pk", "name", "approved", "visibility", "origin")
    return {
        pk: GalleryRecord(name, get_audiences(approved, visibility, origin), *embeddings.get(pk, (None, None)))
        for pk, name, approved, visibility, origin in rows
    }
