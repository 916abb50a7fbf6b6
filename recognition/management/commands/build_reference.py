from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import cv2
from django.core.management.base import BaseCommand, CommandError

from recognition.model_building.build import STEP_COUNT, build_pretrained_model
from recognition.reference import MODEL_PATH
from recognition.reference.npz_format import MODEL_FORMAT
from recognition.reporting import check_output_file, create_progress_bar, escape_control_characters


class Command(BaseCommand):
    help = "Rebuilds the shipped reference model from folders of faces and clutter."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        folders: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "DIR", "required": True}
        parser.add_argument("--faces", help="one folder per person, from any cameras", **folders)
        parser.add_argument("--one-camera", help="one folder per person, each DIR from a single camera", **folders)
        parser.add_argument("--clutter", type=Path, metavar="DIR", required=True, help="pictures with no face")
        parser.add_argument("--yunet", type=Path, metavar="FILE", required=True, help="labels the landmarks")
        parser.add_argument(
            "--output", type=Path, metavar="FILE", default=MODEL_PATH, help="default: the shipped model"
        )
        parser.add_argument("--seed", type=int, default=0)

    def handle(
        self, *, faces: list[Path], one_camera: list[Path], clutter: Path, yunet: Path, output: Path, **options: Any
    ) -> None:
        check_output_file("--output", output, ".npz")
        for path in (*faces, *one_camera, clutter, yunet, output.parent):
            if not path.exists():
                raise CommandError(f"{escape_control_characters(path)} does not exist.")
        cv2.setNumThreads(1)  # its pictures are small; the matrix work does use every core
        try:
            with create_progress_bar(STEP_COUNT, "step", smoothing=0) as bar:
                reference = build_pretrained_model(faces, one_camera, clutter, yunet, options["seed"], bar.update)
            size = output.write_bytes(MODEL_FORMAT.serialise(reference, half_precision=True))
        except (ValueError, OSError, cv2.error) as error:
            raise CommandError(escape_control_characters(error)) from error
        self.stdout.write(f"Wrote {escape_control_characters(output)} ({size / 2**20:.1f} MB).")
