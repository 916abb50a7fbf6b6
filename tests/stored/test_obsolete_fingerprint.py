"""A site whose vectors and version come from an earlier reference model.

Its only face is NASA's public-domain portrait of Eileen Collins, from scikit-image.
"""

import json
import lzma
from pathlib import Path

from tests.support.faces import encode_jpeg, load_astronaut
from tests.support.galleries import render_photo
from tests.support.processes import PASSWORD

NAME = "Astronaut Ω"
VISIT_PAGES = f"""
from django.test import Client
client = Client(headers={{"host": "localhost"}})
assert client.login(username="admin", password={PASSWORD!r})
for page in ["people", "people/1", "training", "training/versions/1", "keys", "audit"]:
    print(client.get(f"/manage/{{page}}/").status_code)
"""


def test_site_with_obsolete_fingerprint_opens_recognises_and_retrains(site):
    recording = Path(__file__).with_name("0.1.0.sqlite3.xz")
    site.data_directory.mkdir()
    (site.data_directory / "facesite.sqlite3").write_bytes(lzma.decompress(recording.read_bytes()))
    (site.directory / "known.jpg").write_bytes(encode_jpeg(load_astronaut()[20:400, 50:450]))
    (site.directory / "stranger.jpg").write_bytes(render_photo(0))

    lines = site.run("identify", "--json", "known.jpg", "stranger.jpg").stdout.splitlines()
    assert [json.loads(line)["faces"][0]["name"] for line in lines] == [NAME, None]
    assert "Version 2 is active" in site.run("retrain").stdout
    assert site.run_python(VISIT_PAGES).split() == ["200"] * 6
