"""Find the files that a person would see in a directory."""

from contextlib import suppress
from pathlib import Path

from natsort import natsorted
from PIL import Image

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".wmv"),
}
MEDIA_SUFFIXES = VIDEO_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".avif", ".heic", ".heif"),
    *(".hif", ".tif", ".tiff", ".bmp", ".gif", ".pgm", ".ppm", ".pbm", ".pnm"),
}
# Written by Windows, macOS's zip and Synology, and hidden there.
SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}


def list_entries(directory: Path) -> list[Path]:
    """The directory's files and subdirectories in natural order, without hidden ones."""
    return natsorted(
        entry
        for entry in directory.iterdir()
        if not entry.name.startswith(".") and entry.name.lower() not in SYSTEM_NAMES
    )


def list_files(directory: Path) -> list[Path]:
    """The files in a directory and its subdirectories. Links to directories are not followed: they may loop.

    A directory that cannot be listed is returned itself, so that reading it reports the reason.
    """
    try:
        entries = list_entries(directory)
    except OSError:
        return [directory]
    files = []
    for entry in entries:
        files += list_files(entry) if entry.is_dir() and not entry.is_symlink() else [entry]
    return files


def is_media(path: Path) -> bool:
    """Whether the name allows a photo or video. The content decides the format."""
    return not path.suffix or path.suffix.lower() in MEDIA_SUFFIXES


def is_video(path: Path) -> bool:
    if path.suffix.lower() == ".gif":
        with suppress(Exception), Image.open(path, formats=["GIF"]) as image:
            return bool(getattr(image, "is_animated", False))
    return path.suffix.lower() in VIDEO_SUFFIXES
