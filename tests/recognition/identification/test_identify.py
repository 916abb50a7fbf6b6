import csv
import io
import json
import sys

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image, ImageFont

from gallery.models import Person, Visibility
from gallery.people import rename_person
from recognition.identification.appearances import escape_csv_cell
from recognition.media.videos import Video
from tests.support.faces import encode_jpeg, get_jitter, render_scene
from tests.support.galleries import (
    enrol_person,
    get_portrait,
    render_group_photo,
    render_photo,
    run_command,
    write_video,
)
from tests.support.image_formats import encode_with_orientation
from tests.support.processes import skip_or_fail

FORMULA = '=HYPERLINK("x"),Zoë'


@pytest.fixture
def folder(db, tmp_path, monkeypatch):
    enrol_person("Ada", 0, Visibility.PRIVATE)
    enrol_person(FORMULA, 1)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ada.jpg").write_bytes(render_photo(0))
    return tmp_path


def records(*arguments):
    return [json.loads(line) for line in run_command("identify", "--json", *arguments).splitlines()]


def test_one_line_for_each_file_as_it_was_given(folder):
    (folder / "pair.jpg").write_bytes(render_group_photo(0, 2))
    (folder / "wall.jpg").write_bytes(encode_jpeg(render_scene()))
    ada, pair, wall = records(".//ada.jpg", "pair.jpg", "wall.jpg")
    assert (ada["file"], ada["frame"], ada["faces"][0]["name"]) == (".//ada.jpg", 1, "Ada")
    assert {"track", "box", "landmarks", "certainty"} <= ada["faces"][0].keys()
    assert {face["name"] for face in pair["faces"]} == {"Ada", None}
    assert wall["faces"] == []
    lines = run_command("identify", "ada.jpg", "wall.jpg").splitlines()
    assert (lines[0][:14], lines[1]) == ("ada.jpg: Ada (", "wall.jpg: no face")


def test_a_bad_file_is_reported_and_the_others_are_still_read(folder, monkeypatch):
    monkeypatch.setattr("os.nice", int, raising=False)
    (folder / "bad.mp4").write_bytes(b"junk")
    output = io.StringIO()
    with pytest.raises(CommandError, match="3 files could not be read"):
        call_command("identify", "--json", "absent.jpg", "absent.mp4", "bad.mp4", "ada.jpg", stdout=output)
    lines = [json.loads(line) for line in output.getvalue().splitlines()]
    assert lines[0] == {"file": "absent.jpg", "error": "No such file or directory."}
    assert ["error" in line for line in lines] == [True, True, True, False]


def test_a_48_megapixel_photo_on_its_side_is_answered_in_upright_pixels(folder):
    (folder / "large.jpg").write_bytes(
        encode_with_orientation(Image.open("ada.jpg").convert("L").resize((8000, 6000)), 6)
    )
    small, large = (record["faces"][0] for record in records("ada.jpg", "large.jpg"))
    assert large["name"] == "Ada"
    for key in ("box", "landmarks"):
        assert np.array(large[key]) / 12.5 == pytest.approx(np.array(small[key]), abs=8)


def test_a_video_gives_frames_a_table_and_a_copy(folder):
    write_video(
        folder / "hall.mp4", [get_portrait(0), get_portrait(0), None, None, None, get_portrait(1), get_portrait(1)]
    )
    frames = records("hall.mp4", "--csv", "who.csv", "--annotate", "out")
    assert [frame["frame"] for frame in frames] == list(range(1, 71))
    assert [[face["name"] for face in frames[at]["faces"]] for at in (19, 40, 69)] == [["Ada"], [], [FORMULA]]

    rows = list(csv.DictReader(io.StringIO((folder / "who.csv").read_text("utf-8-sig"))))
    assert [row["name"] for row in rows] == ["Ada", f"'{FORMULA}"]
    times = [float(row[key]) for row in rows for key in ("from_seconds", "to_seconds")]
    assert times == pytest.approx([0, 2, 5, 7], abs=1)
    assert sum(1 for _ in Video(folder / "out" / "hall.mp4").read_frames()) == 70


def test_an_animated_gif_is_a_video(folder):
    first, *rest = (Image.fromarray(render_scene(get_portrait(0), **get_jitter(index))) for index in range(10))
    first.save("wave.gif", save_all=True, append_images=rest, duration=100)
    heading, span = run_command("identify", "wave.gif").splitlines()
    assert heading == "wave.gif: 10 frames"
    assert "to 0:00.9  Ada (" in span


def test_copies_are_drawn_on_and_overwrite_nothing(folder):
    run_command("identify", "ada.jpg", "--annotate", ".")
    assert (folder / "ada.jpg").read_bytes() == render_photo(0)
    copy = np.asarray(Image.open("ada-2.jpg"), int)
    assert (copy[..., 1] - copy[..., 0] > 60).sum() > 1000  # green, on a grey photo
    with pytest.raises(CommandError, match="would overwrite ada"):
        run_command("identify", "--csv", "ada.jpg", "ada-2.jpg")


def test_copies_show_chinese_names(folder):
    try:
        ImageFont.truetype("NotoSansCJK-Regular.ttc")
    except OSError:
        skip_or_fail("Noto Sans CJK")
    for name in "李王":  # a font without them draws the same question mark for both
        rename_person(Person.objects.earliest("pk"), name)
        run_command("identify", "ada.jpg", "--annotate", name)
    assert (folder / "李/ada.jpg").read_bytes() != (folder / "王/ada.jpg").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_video_whose_name_is_not_utf8_is_read(folder):
    write_video(folder / "clip.mp4", [get_portrait(0)]).rename("caf\udce9.mp4")
    assert records("caf\udce9.mp4", "--annotate", "out")[-1]["faces"][0]["name"] == "Ada"
    run_command("identify", "caf\udce9.mp4", "--annotate", "caf\udce9")
    assert [len(list(Video(path).read_frames())) for path in (folder / "caf\udce9").iterdir()] == [10]


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1"])
def test_no_cell_is_a_formula(cell):
    assert escape_csv_cell(cell) == f"'{cell}"
