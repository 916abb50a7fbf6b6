import json
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from gallery.audience import Audience
from recognition.identification.annotation import AnnotationWriter
from recognition.identification.appearances import AppearanceCollector, AppearanceTable
from recognition.identification.formatters import (
    FACE_LIMIT_NOTE,
    build_json_record,
    format_photo_result,
    format_video_result,
)
from recognition.identification.search import MediaResult, ReadFailure, expand_directories, identify_files
from recognition.parallel import lower_process_priority
from recognition.reporting import check_output_file, create_progress_bar, escape_control_characters, format_count
from recognition.runtime import get_runtime
from recognition.training.photo_embeddings import backfill_embeddings
from recognition.vision.results import get_face_limit_fields
from recognition.vision.threads import use_one_thread


class Command(BaseCommand):
    help = "Says who is in photos and videos. It knows every approved person."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="a photo, a video, or a folder of them")
        parser.add_argument("--json", dest="as_json", action="store_true", help="one line per photo or frame")
        parser.add_argument("--csv", type=Path, metavar="FILE.csv", help="write a table of who appeared when")
        parser.add_argument("--annotate", type=Path, metavar="DIR", help="write copies with boxes and names here")

    def handle(self, *, files: list[str], as_json: bool, csv: Path | None, annotate: Path | None, **_: Any) -> None:
        check_output_file("--csv", csv, ".csv")
        files = expand_directories(files)
        if not files:
            raise CommandError("Found no photos or videos.")
        use_one_thread()
        lower_process_priority()
        store = get_runtime().model_store
        backfill_embeddings(store, store.get_active_descriptor())  # after an upgrade, if no worker has run yet
        snapshot = get_runtime().gallery_cache.refresh_snapshot()
        self.names: Mapping[int, str] = snapshot.names
        self.as_json, self.annotate, self.unread = as_json, annotate, 0
        self.writes_files = bool(csv or annotate)
        try:
            self.report_all(identify_files(files, snapshot.get_matcher(Audience.ADMINS)), len(files), csv)
        except BrokenPipeError:
            raise  # not a fault: `facesite identify ... | head`
        except OSError as error:
            raise CommandError(f"Could not write the results: {escape_control_characters(error)}") from error
        if self.unread:
            raise CommandError(f"{format_count(self.unread, 'file')} could not be read.")

    def report_all(self, results: Iterable[Iterable[MediaResult | ReadFailure]], count: int, csv: Path | None) -> None:
        if self.annotate:
            self.annotate.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            # Without the byte order mark, Excel misreads names that are not ASCII.
            stream = csv and stack.enter_context(csv.open("w", newline="", encoding="utf-8-sig", errors="replace"))
            table = AppearanceTable(stream, self.names) if stream else None
            bar = stack.enter_context(create_progress_bar(count, "file"))
            for of_one_file in results:
                self.report(of_one_file, table, bar)
                bar.update()

    def report(
        self, results: Iterable[MediaResult | ReadFailure], table: AppearanceTable | None, bar: tqdm[Any]
    ) -> None:
        appearances, last, reached_limit = AppearanceCollector(), None, False
        copy = self.annotate and AnnotationWriter(self.annotate, self.names)
        try:
            for result in results:
                if self.as_json:
                    self.say(json.dumps(build_json_record(result, self.names)))
                if isinstance(result, ReadFailure):
                    self.unread += 1
                    if not self.as_json:
                        self.say(f"{escape_control_characters(result.file)}: {result.error}")
                    continue
                last = result
                reached_limit |= bool(get_face_limit_fields(result.face_results))
                appearances.add_result(result)
                if copy:
                    copy.write_result(result)
                if result.video and result.frame_number % 25 == 1:
                    bar.set_postfix_str(f"frame {result.frame_number:,} of {result.video.estimated_frame_count or '?'}")
        finally:  # an interrupted video keeps what was found in it
            if copy:
                copy.close()
            if table:
                table.write(appearances.spans)
            if last and not self.as_json:
                names = self.names
                self.say(
                    format_video_result(last, appearances, names) if last.video else format_photo_result(last, names)
                )
                if reached_limit:
                    self.say(f"  {FACE_LIMIT_NOTE}")

    def say(self, line: str) -> None:
        try:
            with tqdm.external_write_mode():
                self.stdout.write(line)
        except BrokenPipeError:
            if not self.writes_files:  # those must be whole, whoever reads the lines
                raise
