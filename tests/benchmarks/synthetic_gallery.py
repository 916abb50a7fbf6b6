"""Fills a site with synthetic people. It runs inside the site's own process: see large_gallery.py.

Their vectors are random, with the mean and spread of the ORL faces. Every photo holds a real crop of the usual size.
"""

import time
import uuid

import numpy as np
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from gallery.audience import Audience
from gallery.models import Origin, Person, Photo, Visibility
from gallery.revisions import lock_gallery, record_change
from recognition.enrolment.store import UnsavedPhoto
from recognition.reference import load_reference
from recognition.runtime import get_runtime
from recognition.training.models import PhotoEmbedding
from recognition.training.photo_embeddings import build_embedding_row
from recognition.vision.camera import Camera
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.threads import use_one_thread
from tests.support.faces import render_jpeg_clip
from tests.support.galleries import get_crop, get_portrait, get_snapshot

PHOTOS_EACH = 10
# Mixed, so that visitors, members and admins each need a space and a matcher of their own.
VISIBILITIES = [Visibility.PUBLIC] * 8 + [Visibility.MEMBERS, Visibility.PRIVATE]


def grow_gallery(total):
    descriptor, chance = get_runtime().model_store.get_active_descriptor(), np.random.default_rng(total)
    real = [UnsavedPhoto.from_crop(get_crop(face, 0), descriptor, uuid.uuid4()) for face in range(2, 30)]
    embeddings = np.array([unsaved_photo.embedding for unsaved_photo in real], np.float32)
    mean, spread, sample = embeddings.mean(axis=0), embeddings.std(axis=0), real[0].photo
    shared = {"jpeg": sample.jpeg, "landmarks": sample.landmarks, "eye_distance": sample.eye_distance}
    for start in range(Person.objects.count(), total, 250):
        with lock_gallery():
            people = Person.objects.bulk_create(map(synthetic_person, range(start, min(start + 250, total))))
            photos, rows = [], []
            for person in people:
                identity, capture_sessions = chance.normal(size=descriptor.embedding_size), [uuid.uuid4(), uuid.uuid4()]
                for number, noise in enumerate(chance.normal(size=(PHOTOS_EACH, descriptor.embedding_size))):
                    photos.append(Photo(person=person, capture_session_id=capture_sessions[number % 2], **shared))
                    rows.append(
                        build_embedding_row(photos[-1].pk, descriptor, mean + spread * (0.75 * identity + 0.65 * noise))
                    )
            Photo.objects.bulk_create(photos)
            PhotoEmbedding.objects.bulk_create(rows)
            record_change([person.pk for person in people])


def synthetic_person(number):
    name, visibility = f"synthetic {number}", VISIBILITIES[number % len(VISIBILITIES)]
    return Person(name=name, normalised_name=name, origin=Origin.IMPORT, visibility=visibility, approved=True)


def measure_frame_costs():
    """The pipeline's CPU time per frame, decoding included, with the first 40 people and with everyone."""
    use_one_thread()
    snapshot = get_snapshot()
    view = snapshot.get_index(Audience.ADMINS)
    forty = {pk: view.embeddings_by_person[pk] for pk in sorted(view.embeddings_by_person)[:40]}
    matchers = [Matcher.build(snapshot.descriptor, view.whitening, forty, snapshot.target_fpir), view.matcher]
    frames = render_jpeg_clip([get_portrait(0, number) for number in range(5, 10)], 60)

    def watch(matcher):
        camera, started = Camera(load_reference().locator), time.thread_time()
        for index, frame in enumerate(frames):
            camera.see(Frame.from_jpeg(frame, camera.spare_halvings()), index / 30, matcher)
        return 1000 * (time.thread_time() - started) / len(frames)

    # In turns, so that a busy moment slows both alike.
    few, many = np.median([[watch(matcher) for matcher in matchers] for _ in range(9)], axis=0)
    return f"{few:.2f} ms with 40 people, {many:.2f} ms with {len(view.embeddings_by_person):,} ({many / few:.2f}x)"


def count_queries(user, pages):
    client, counts = Client(headers={"host": "localhost"}), []
    client.force_login(user)
    for page in pages:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(page).status_code == 200
        counts.append(len(queries))
    return counts
