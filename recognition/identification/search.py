"""Run the pipeline over photo and video files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from recognition.identification.photos import identify_image
from recognition.media.errors import InvalidMediaError, describe_error
from recognition.media.files import is_media, is_video, list_files
from recognition.media.images import DecodedImage, read_image
from recognition.media.videos import Video
from recognition.parallel import map_in_threads
from recognition.runtime import get_runtime
from recognition.vision.camera import FILE_SCHEDULE, Camera
from recognition.vision.matching import Matcher
from recognition.vision.results import FaceResult


@dataclass(frozen=True)
class MediaResult:
    """One photo, or one frame of a video. Faces are in the pixels of the upright original."""

    file: str
    image: DecodedImage
    face_results: list[FaceResult]
    frame_number: int = 1
    seconds: float = 0.0
    video: Video | None = None


@dataclass(frozen=True)
class ReadFailure:
    file: str
    error: str


def expand_directories(given: Iterable[str]) -> list[str]:
    """Files exactly as they were given, and the photos and videos inside folders."""
    files = []
    for name in given:
        if Path(name).is_dir():
            files += [str(path) for path in list_files(Path(name)) if is_media(path)]
        else:
            files.append(name)
    return files


def identify_files(files: Iterable[str], matcher: Matcher) -> Iterator[Iterable[MediaResult | ReadFailure]]:
    """The results of each file, in order. Photos are read ahead; a video, as it is consumed."""

    def start(file: str) -> Iterable[MediaResult | ReadFailure]:
        return _identify_video_file(file, matcher) if is_video(Path(file)) else [_identify_photo_file(file, matcher)]

    return map_in_threads(start, files)


def _identify_photo_file(file: str, matcher: Matcher) -> MediaResult | ReadFailure:
    try:
        with Path(file).open("rb") as stream:
            image = read_image(stream)
    except (InvalidMediaError, OSError) as error:
        return ReadFailure(file, describe_error(error))
    return MediaResult(file, image, identify_image(image, matcher))


def _identify_video_file(file: str, matcher: Matcher) -> Iterator[MediaResult | ReadFailure]:
    camera = Camera(get_runtime().detector, FILE_SCHEDULE)
    try:
        video = Video(Path(file))
        for number, (seconds, frame) in enumerate(video.read_frames(), start=1):
            face_results = camera.see(frame, seconds, matcher)
            yield MediaResult(
                file, DecodedImage(frame, frame.width, frame.height), face_results, number, seconds, video
            )
    except (InvalidMediaError, OSError) as error:
        yield ReadFailure(file, describe_error(error))
