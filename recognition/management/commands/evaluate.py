import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from gallery.errors import OperationRejectedError
from recognition.evaluation.datasets import ENROLLED_PHOTO_COUNT, list_photos_by_person, load_dataset
from recognition.evaluation.robustness import RobustnessEvaluator
from recognition.evaluation.summary import EvaluationSummary
from recognition.management.evaluation_reports import format_table, render_html
from recognition.media.errors import describe_error
from recognition.reporting import check_output_file, create_progress_bar, escape_control_characters
from recognition.runtime import get_runtime
from recognition.vision.descriptors.onnx import OnnxDescriptor
from recognition.vision.threads import use_one_thread


class Command(BaseCommand):
    help = "Measures accuracy on a folder that holds one folder per person. The site's gallery is left alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        descriptors = get_runtime().model_store.descriptors
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument(
            "--descriptor", choices=[*descriptors, OnnxDescriptor.name], default=descriptors.default.name
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON instead of tables")
        parser.add_argument("--html", type=Path, metavar="FILE", help="also write a report with plots")
        parser.add_argument("--robustness", action="store_true", help="add curves for light, tilt, blur and more")

    def handle(self, *, folder: Path, as_json: bool, html: Path | None, **options: Any) -> None:
        check_output_file("--html", html, ".html", ".htm")
        if html and not html.parent.is_dir():
            raise CommandError(f"The folder {escape_control_characters(html.parent)} does not exist.")
        try:
            evaluation = self.evaluate(folder, options["descriptor"], options["robustness"])
            self.stdout.write(json.dumps(evaluation.as_json()) if as_json else format_table(evaluation))
            if html:
                html.write_text(
                    render_html(evaluation, escape_control_characters(folder.resolve().name)), encoding="utf-8"
                )
        except OSError as error:
            raise CommandError(f"{escape_control_characters(error.filename)}: {describe_error(error)}") from error
        except OperationRejectedError as refusal:
            raise CommandError(refusal) from refusal

    def evaluate(self, folder: Path, descriptor: str, robustness: bool) -> EvaluationSummary:
        store = get_runtime().model_store
        people = list_photos_by_person(folder)
        use_one_thread()
        with create_progress_bar(sum(map(len, people)), "photo") as bar:
            dataset = load_dataset(
                people, store.detector, store.load_descriptor(store.resolve_descriptor(descriptor)), bar.update
            )
        for path, reason in dataset.unreadable:
            self.stderr.write(f"Left out {escape_control_characters(path)}: {reason}")
        if not any(len(photos) > ENROLLED_PHOTO_COUNT for photos in dataset.photos_by_person):
            raise CommandError(
                f"{escape_control_characters(folder)} must hold a folder for each person, and somebody needs more than "
                f"{ENROLLED_PHOTO_COUNT} photos: the first {ENROLLED_PHOTO_COUNT} enrol and the rest are probes."
            )
        with create_progress_bar(None, "trial") as bar:
            return EvaluationSummary.from_dataset(
                dataset, RobustnessEvaluator(dataset, bar.update).measure_curves() if robustness else []
            )
