import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from tests.support.faces import render_scene

ROOT = Path(__file__).parents[3]


def test_the_example_in_the_docs_runs_without_django(tmp_path, photos, monkeypatch):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(encoding="utf-8"), re.S)[1]
    Image.fromarray(render_scene(photos[1][0])).save(tmp_path / "ada.jpg")
    Image.fromarray(render_scene(photos[1][2], photos[2][0])).save(tmp_path / "group.jpg")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    code = "import sys; sys.modules['django'] = None\n" + example
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert printed.count("'name': 'Ada'") == printed.count("'name': None") == 1
