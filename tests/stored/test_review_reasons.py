import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

READ_REASONS = "print(Person.objects.get().review_reason, *sorted(p.review_reason for p in Photo.objects.all()))"


@pytest.mark.slow
def test_upgrade_converts_review_sentences_to_codes(site):
    site.data_directory.mkdir()
    database_path = site.data_directory / "facesite.sqlite3"
    database_path.write_bytes(lzma.decompress(Path(__file__).with_name("0.1.0.sqlite3.xz").read_bytes()))
    with closing(sqlite3.connect(database_path, autocommit=True)) as database:
        database.executescript("""
            UPDATE gallery_person SET flag = 'Looks like someone else in the gallery.';
            UPDATE gallery_photo SET flag = 'Unlike this person’s other photos.';
            UPDATE gallery_photo SET flag = 'Added after approval, and not matched with any approved photo.'
                WHERE id = (SELECT min(id) FROM gallery_photo);
        """)
    site.run("migrate")
    assert site.run_python(READ_REASONS).split() == ["lookalike", "outlier", "unverified"]
