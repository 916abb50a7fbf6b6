"""Records a site as this release stores it: `python -m tests.stored.record`.

Run it once for each release. Every later release must open all the recordings in this directory.
The faces are from ORL (AT&T Laboratories Cambridge).
"""

import os
import sqlite3
import tarfile
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.processes import PROJECT_DIRECTORY, SiteEnvironment


def main():
    release = tomllib.loads((PROJECT_DIRECTORY / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    recording = Path(__file__).with_name(f"{release}.tar.xz")
    with tempfile.TemporaryDirectory() as scratch_directory, SiteEnvironment(Path(scratch_directory)) as site:
        site.run_python("from tests.stored.scenario import populate_site; populate_site()")
        with closing(sqlite3.connect(site.data_directory / "facesite.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [os.fspath(site.directory / "facesite.sqlite3")])
        # One archive, so that the photos in both databases are compressed to a single copy.
        with tarfile.open(recording, "x:xz") as archive:
            for name in ("facesite.sqlite3", "site.backup", "credentials.json"):
                archive.add(site.directory / name, name)
    print(f"{recording}: {recording.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
