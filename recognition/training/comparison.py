"""Try every installed descriptor on the site's own gallery."""

import random
import time
from collections.abc import Callable

import numpy as np

from gallery.errors import OperationRejectedError
from gallery.models import Person, Photo, SiteSettings
from recognition.evaluation.holdout import evaluate_holdout
from recognition.training.leases import Lease
from recognition.training.model_store import ModelStore
from recognition.training.models import DescriptorComparison
from recognition.training.photo_embeddings import compute_photo_embedding

# Enough to tell descriptors apart, and it keeps a neural model's run to about a minute.
MAX_PERSON_COUNT, MAX_PHOTOS_PER_PERSON = 150, 20


def compare_descriptors(lease: Lease, store: ModelStore) -> str:
    photos = _sample()
    if len(photos) < 2:
        raise OperationRejectedError("A comparison needs at least two approved people with photos.")
    names = store.list_descriptor_names()
    step = 100 // len(names)
    results = [
        _measure(store, name, photos, lease.start_stage(f"Trying {name}", index * step, (index + 1) * step))
        for index, name in enumerate(names)
    ]
    with lease.lock_for_commit():
        DescriptorComparison.objects.all().delete()
        DescriptorComparison.objects.bulk_create(results)
    return f"Compared {len(names)} descriptors on {len(photos)} people."


def _sample() -> dict[int, list[Photo]]:
    chance = random.Random(0)
    people = Person.objects.filter(approved=True, photos__is_quarantined=False).distinct().order_by("pk")
    ids = list(people.values_list("pk", flat=True))
    return {
        # Photos' ids are random, so the first few are spread over the sittings.
        pk: list(Photo.objects.filter(person=pk, is_quarantined=False).order_by("pk")[:MAX_PHOTOS_PER_PERSON])
        for pk in chance.sample(ids, min(len(ids), MAX_PERSON_COUNT))
    }


def _measure(
    store: ModelStore, name: str, photos: dict[int, list[Photo]], progress: Callable[[float], None]
) -> DescriptorComparison:
    descriptor = store.load_descriptor(store.resolve_descriptor(name))
    people, capture_sessions, times = {}, {}, []
    for done, (pk, own) in enumerate(photos.items()):
        progress(done / len(photos))
        started = time.perf_counter()
        usable = [
            (embedding, photo)
            for photo in own
            if (embedding := compute_photo_embedding(photo, store.detector, descriptor)) is not None
        ]
        if usable:
            times.append((time.perf_counter() - started) / len(own))
            people[pk] = np.stack([embedding for embedding, _ in usable])
            capture_sessions[pk] = [photo.capture_session_id for _, photo in usable]
    report = evaluate_holdout(descriptor, people, capture_sessions, SiteSettings.load().stranger_rate)
    return DescriptorComparison(
        descriptor=name,
        person_count=len(people),
        tpir=report.tpir,
        misidentification_rate=report.misidentification_rate,
        fpir=report.fpir,
        counts=report.counts,
        milliseconds=1000 * float(np.median(times)),
    )
