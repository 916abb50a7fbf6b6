"""How commands and jobs tell people what they are doing."""

from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm


def escape_control_characters(text: object) -> str:
    """The text with control characters spelt out, so that a file's name cannot steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def format_count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def check_output_file(option: str, file: Path | None, *suffixes: str) -> None:
    """Only a file of the same kind may be replaced: `--csv *.jpg` would otherwise destroy a photo."""
    if file == Path("-"):
        raise CommandError(f"{option} writes a file. Give it the name of a {suffixes[0]} file.")
    if file and file.suffix.lower() not in suffixes and file.is_file():
        raise CommandError(
            f"{option} would overwrite {escape_control_characters(file)}. Give it the name of a {suffixes[0]} file."
        )


def create_progress_bar(total: int | None, unit: str, **options: Any) -> tqdm[Any]:
    """On standard error, and only when that is a terminal."""
    return tqdm(total=total, unit=unit, disable=None, leave=False, **options)
