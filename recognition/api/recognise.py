"""Recognise or verify the faces in an image."""

import time
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from gallery.audience import Audience
from recognition.api.errors import ApiError, ErrorCode
from recognition.api.images import IMAGE_BODY, get_uploaded_image
from recognition.api.schemas import ERRORS, Recognition, RecognizeOptions, Verification, VerifyOptions
from recognition.api.scope import get_managed_photo
from recognition.decoding import read_uploaded_image
from recognition.identification.photos import identify_image
from recognition.media.images import DecodedImage
from recognition.runtime import get_runtime
from recognition.training.photo_embeddings import compute_photo_embedding
from recognition.vision.faces import Face
from recognition.vision.matching import Matcher
from recognition.vision.results import FaceResult, get_face_limit_fields

router = Router(tags=["Recognition"], exclude_none=True)

Json = dict[str, Any]
# Clients take 0.6 or more for a match and less than 0.4 for a stranger, so our decision is put into the figure.
MIN_MATCH_SIMILARITY, MAX_NON_MATCH_SIMILARITY = 0.6, 0.39


@router.post("/recognize", response={200: Recognition, **ERRORS}, openapi_extra=IMAGE_BODY)
def recognize(request: HttpRequest, options: Query[RecognizeOptions]) -> Json:
    """Compares each face with the API's subjects and the site's public people."""
    if options.prediction_count < 1 and options.prediction_count != -1:
        raise ApiError(ErrorCode.BAD_PREDICTION_COUNT, "prediction_count should be 1 or more, or -1 for all")
    snapshot = get_runtime().gallery_cache.refresh_snapshot()
    matcher = snapshot.get_matcher(Audience.API)
    count = len(snapshot.names) if options.prediction_count == -1 else options.prediction_count
    result = []
    for face_result, described in _find(request, options, matcher):
        nearest = _similarities(face_result, matcher, count)
        subjects = [{"subject": snapshot.names[person], "similarity": similarity} for person, similarity in nearest]
        result.append({**described, "subjects": subjects})
    return _reply(result, options, matcher)


@router.post("/faces/{image_id}/verify", response={200: Verification, **ERRORS}, openapi_extra=IMAGE_BODY)
def verify(request: HttpRequest, image_id: str, options: Query[VerifyOptions]) -> Json:
    """Compares each face with one stored example."""
    photo, snapshot = get_managed_photo(image_id), get_runtime().gallery_cache.refresh_snapshot()
    embedding = compute_photo_embedding(photo, get_runtime().detector, snapshot.descriptor)
    if embedding is None:
        raise ApiError(ErrorCode.UNKNOWN_IMAGE, "The stored image is damaged")
    space, example = snapshot.get_index(Audience.API).whitening, {photo.person_id: embedding[None]}
    matcher = Matcher.build(snapshot.descriptor, space, example, snapshot.target_fpir)
    result = []
    for face_result, described in _find(request, options, matcher):
        similarity = dict(_similarities(face_result, matcher, 1)).get(photo.person_id, 0.0)
        result.append({**described, "subject": photo.person.name, "similarity": similarity})
    return _reply(result, options, matcher)


def _find(request: HttpRequest, options: VerifyOptions, matcher: Matcher) -> list[tuple[FaceResult, Json]]:
    """Each face, with the keys that both kinds of reply have."""
    image = read_uploaded_image(get_uploaded_image(request))
    started = time.perf_counter()
    face_results = [
        each for each in identify_image(image, matcher) if each.face.detection_score >= options.det_prob_threshold
    ]
    if not face_results:
        raise ApiError(ErrorCode.NO_FACE, "No face is found in the given image")
    timing = {"pipeline": round(1000 * (time.perf_counter() - started), 1)} if options.status else None
    wants_landmarks = "landmarks" in options.face_plugins.replace(" ", "").split(",")

    def describe(face: Face) -> Json:
        landmarks = face.landmarks.round().astype(int).tolist() if wants_landmarks else None
        return {"box": _box(face, image), "landmarks": landmarks, "execution_time": timing}

    return [(face_result, describe(face_result.face)) for face_result in face_results[: options.limit or None]]


def _box(face: Face, image: DecodedImage) -> Json:
    """Cut to the image, since clients crop with it."""
    x, y, width, height = face.box
    return {
        "probability": round(face.detection_score, 5),
        "x_min": max(x, 0),
        "y_min": max(y, 0),
        "x_max": min(x + width, image.width),
        "y_max": min(y + height, image.height),
    }


def _similarities(face_result: FaceResult, matcher: Matcher, count: int) -> list[tuple[int, float]]:
    ranked = [] if face_result.embedding is None else matcher.rank_candidates(face_result.embedding, count)
    scores = {
        match.person_id: MAX_NON_MATCH_SIMILARITY * match.confidence for match in ranked if match.person_id is not None
    }
    if face_result.person_id is not None:
        scores[face_result.person_id] = MIN_MATCH_SIMILARITY + (1 - MIN_MATCH_SIMILARITY) * face_result.confidence
    return [(person, round(score, 5)) for person, score in sorted(scores.items(), key=lambda item: -item[1])[:count]]


def _reply(result: list[Json], options: VerifyOptions, matcher: Matcher) -> Json:
    versions = {"detector": "facesite.facespace", "calculator": f"facesite.{matcher.descriptor.name}"}
    return {"result": result, "plugins_versions": versions if options.status else None, **get_face_limit_fields(result)}
