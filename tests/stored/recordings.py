"""The site that release 0.1.0 stored, and its backup. `scenario.py` lists what they hold."""

import json
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Recording:
    database: Path
    backup: Path
    credentials: dict[str, str]


def extract_recording(output_directory):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(output_directory)
    credentials = json.loads((output_directory / "credentials.json").read_text())
    return Recording(output_directory / "facesite.sqlite3", output_directory / "site.backup", credentials)


def query_file(sqlite_file, statement):
    with closing(sqlite3.connect(sqlite_file)) as database:
        return [list(row) for row in database.execute(statement)]
