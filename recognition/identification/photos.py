"""Identify the faces in one decoded photo."""

from dataclasses import replace

from recognition.media.images import DecodedImage
from recognition.runtime import get_runtime
from recognition.vision.matching import Matcher
from recognition.vision.pipeline import identify_photo
from recognition.vision.results import FaceResult


def identify_image(image: DecodedImage, matcher: Matcher) -> list[FaceResult]:
    """The faces in a photo, biggest first, in the pixels of the upright original."""
    face_results = identify_photo(image.frame, get_runtime().detector, matcher)
    return [replace(face_result, face=face_result.face.scale_by(image.scale)) for face_result in face_results]
