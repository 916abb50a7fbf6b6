"""Who appeared when, as spans of time and as a CSV table."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import IO

from recognition.identification.search import MediaResult

# A person who looks away for less than this has not left.
MAX_GAP_SECONDS = 2.0
COLUMNS = ("file", "name", "person_id", "from_seconds", "to_seconds", "frames", "certainty")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass
class Appearance:
    file: str
    person_id: int
    start: float
    end: float
    frame_count: int = 0
    confidence: float = 0.0


class AppearanceCollector:
    """Gathers the frames of one file into each named person's unbroken spans."""

    def __init__(self) -> None:
        self.spans: list[Appearance] = []
        self._latest: dict[int, Appearance] = {}

    def add_result(self, media_result: MediaResult) -> None:
        for face_result in media_result.face_results:
            if face_result.person_id is None:
                continue
            span = self._latest.get(face_result.person_id)
            if span is None or media_result.seconds - span.end > MAX_GAP_SECONDS:
                span = Appearance(media_result.file, face_result.person_id, media_result.seconds, media_result.seconds)
                self._latest[face_result.person_id] = span
                self.spans.append(span)
            span.end = media_result.seconds
            span.frame_count += 1
            span.confidence = max(span.confidence, face_result.confidence)


class AppearanceTable:
    def __init__(self, stream: IO[str], names: Mapping[int, str]) -> None:
        self._writer = csv.writer(stream)
        self._names = names
        self._writer.writerow(COLUMNS)

    def write(self, spans: Iterable[Appearance]) -> None:
        for span in spans:
            who = escape_csv_cell(span.file), escape_csv_cell(self._names[span.person_id]), span.person_id
            when = f"{span.start:.2f}", f"{span.end:.2f}", span.frame_count
            self._writer.writerow([*who, *when, f"{min(span.confidence, 0.999):.3f}"])


def escape_csv_cell(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
