from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from gallery.audit import record_audit_entry
from recognition.enrolment.selection import crop_directory_faces
from recognition.evaluation.calibration import calibrate_onnx_descriptor
from recognition.media.errors import describe_error
from recognition.media.files import list_entries
from recognition.parallel import map_in_threads
from recognition.reporting import create_progress_bar, escape_control_characters
from recognition.runtime import get_runtime
from recognition.training.onnx_models import SFACE_LABEL, SFACE_TERMS, download_sface, install_onnx_model, is_sface
from recognition.vision.descriptors.onnx import OnnxDescriptor, build_sface_descriptor
from recognition.vision.threads import use_one_thread

# It is stored in one database row and loaded by every process.
MAX_MODEL_BYTES = 400 * 2**20


class Command(BaseCommand):
    help = "Installs the neural descriptor. It downloads SFace, unless you give an ONNX model with the same interface."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="your own ONNX model")
        parser.add_argument(
            "--calibrate", type=Path, metavar="DIR", help="learn its threshold from these photos, one folder per person"
        )

    def handle(self, *, file: Path | None, calibrate: Path | None, **options: Any) -> None:
        if calibrate and not file:
            raise CommandError("--calibrate needs the model's FILE.")
        use_one_thread()
        try:
            descriptor, label = load_own(file, calibrate) if file else (download_sface(), SFACE_LABEL)
        except OSError as error:
            raise CommandError(f"{escape_control_characters(error.filename)}: {describe_error(error)}") from error
        except ValueError as error:
            raise CommandError(escape_control_characters(error)) from error
        if label == SFACE_LABEL:
            self.stdout.write(SFACE_TERMS)
        self.stdout.write(install_onnx_model(descriptor, label))
        record_audit_entry(None, "Installed a neural model")


def load_own(file: Path, calibrate: Path | None) -> tuple[OnnxDescriptor, str]:
    if file.stat().st_size > MAX_MODEL_BYTES:
        raise ValueError(f"The model is larger than {MAX_MODEL_BYTES // 2**20} MB.")
    onnx = file.read_bytes()
    if calibrate is None:
        if not is_sface(onnx):
            raise ValueError("This is not SFace, so its threshold is unknown. Add --calibrate DIR to learn it.")
        return build_sface_descriptor(onnx), SFACE_LABEL
    detector = get_runtime().detector
    folders = [entry for entry in list_entries(calibrate) if entry.is_dir()]
    with create_progress_bar(
        len(folders), "person", iterable=map_in_threads(partial(crop_directory_faces, detector=detector), folders)
    ) as people:
        return calibrate_onnx_descriptor(onnx, filter(None, people), detector), escape_control_characters(file.name)
