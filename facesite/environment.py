"""Values that the settings take from outside: each is checked, and a bad one says how to fix it."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path


def prepare_data_directory() -> Path:
    directory = Path(os.environ.get("FACESITE_DATA") or user_data_path("facesite", appauthor=False))
    directory = directory.expanduser().absolute()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that already existed may be open to other users; the database must not be.
        for file in (directory / "facesite.sqlite3", directory / "secret_key"):
            if not file.exists():
                file.touch(mode=0o600)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {directory} as the data folder ({error.strerror}). "
            "Set FACESITE_DATA to a folder you can write."
        ) from error
    return directory


def load_secret_key(directory: Path) -> str:
    file = directory / "secret_key"
    with FileLock(directory / "secret_key.lock"):
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text()


def read_url(name: str, example: str, *schemes: str) -> str:
    """The variable's value, which is empty or has one of the schemes."""
    value = os.environ.get(name, "").strip()
    try:
        parts = urlsplit(value)
        usable = parts.scheme in schemes and parts.port != 0
    except ValueError:
        usable = False
    if value and not usable:
        raise ImproperlyConfigured(f"{name} must look like {example}")
    return value


def read_public_url() -> str:
    example = "https://faces.example.org"
    value = read_url("FACESITE_URL", example, "https").rstrip("/").lower().removesuffix(":443")
    parts = urlsplit(value)
    if value and (not parts.hostname or value != f"https://{parts.netloc}"):
        raise ImproperlyConfigured(f"FACESITE_URL must look like {example}, with no path")
    return value


def read_database_config(directory: Path) -> dict[str, Any]:
    if address := read_url("FACESITE_DATABASE_URL", "postgres://user:password@host/name", "postgres", "postgresql"):
        config = environ.Env.db_url_config(address)
        config.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
        return config
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": directory / "facesite.sqlite3",
        "OPTIONS": {
            # A deferred transaction that starts to write fails at once instead of waiting its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 15,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
