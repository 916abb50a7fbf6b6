"""The lines that `identify` prints."""

from collections.abc import Mapping
from typing import Any

from recognition.identification.appearances import AppearanceCollector
from recognition.identification.search import MediaResult, ReadFailure
from recognition.reporting import escape_control_characters, format_count
from recognition.vision.detection.detector import MAX_FACE_COUNT
from recognition.vision.results import FaceResult, get_face_limit_fields

FACE_LIMIT_NOTE = f"The search stopped at its limit of {MAX_FACE_COUNT} faces, so there may be more."


def build_json_record(result: MediaResult | ReadFailure, names: Mapping[int, str]) -> dict[str, Any]:
    if isinstance(result, ReadFailure):
        return {"file": result.file, "error": result.error}
    when = {"seconds": round(result.seconds, 3)} if result.video else {}
    faces = [face_result.as_json(names) for face_result in result.face_results]
    return {"file": result.file, "frame": result.frame_number, **when, "faces": faces, **get_face_limit_fields(faces)}


def format_photo_result(media_result: MediaResult, names: Mapping[int, str]) -> str:
    faces = ", ".join(_who(face_result, names) for face_result in media_result.face_results)
    return escape_control_characters(f"{media_result.file}: {faces or 'no face'}")


def format_video_result(last: MediaResult, appearances: AppearanceCollector, names: Mapping[int, str]) -> str:
    lines = [f"{last.file}: {format_count(last.frame_number, 'frame')}{'' if appearances.spans else ', nobody named'}"]
    for span in appearances.spans:
        lines.append(
            f"  {_clock(span.start)} to {_clock(span.end)}  {format_label(names[span.person_id], span.confidence)}"
        )
    return "\n".join(map(escape_control_characters, lines))


def format_label(name: str, confidence: float) -> str:
    return f"{name} ({min(confidence, 0.99):.0%})"  # rounding must not promise 100%


def _who(face_result: FaceResult, names: Mapping[int, str]) -> str:
    if face_result.person_id is not None:
        return format_label(names[face_result.person_id], face_result.confidence)
    return "unknown (too unclear to judge)" if face_result.quality_issue else "unknown"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
