import io
import json

import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from tests.support.faces import load_orl_people


def write_set(directory, people, photos_each=10):
    for name, photos in list(load_orl_people().items())[:people]:
        (directory / name).mkdir(parents=True)
        for index, photo in enumerate(photos[:photos_each], start=1):
            Image.fromarray(photo).save(directory / name / f"{index}.png")
    return directory


def evaluate(*arguments):
    output, errors = io.StringIO(), io.StringIO()
    call_command("evaluate", *arguments, stdout=output, stderr=errors)
    return output.getvalue(), errors.getvalue()


def test_accuracy_on_the_faces_that_every_clone_has(tmp_path):
    result = json.loads(evaluate(write_set(tmp_path, 26), "--json")[0])
    assert result["rank1"] >= 0.96 and result["found"] >= 0.99
    assert result["halves"]["named"] >= 0.93 and result["alone"]["named"] >= 0.93
    assert result["halves"]["misnamed"] == 0
    assert result["halves"]["strangers_named"] <= 0.01 and result["alone"]["strangers_named"] <= 0.005
    strangers, missed = zip(*result["det"], strict=True)
    assert list(strangers) == sorted(strangers) and list(missed) == sorted(missed, reverse=True)


def test_photos_enrol_in_natural_order_and_a_missed_face_is_a_miss(tmp_path):
    write_set(tmp_path, 4)
    for person in tmp_path.iterdir():
        Image.new("L", (92, 112)).save(person / "10.png")
    assert json.loads(evaluate(tmp_path, "--json", "--descriptor", "pixels")[0])["rank1"] == pytest.approx(
        0.8, abs=0.051
    )


def test_clutter_in_the_folders_is_passed_over_and_a_damaged_photo_is_reported(tmp_path):
    write_set(tmp_path, 2)
    for name in (".DS_Store", "._1.png", "notes.txt", "0.jpg"):
        (tmp_path / "s10" / name).write_text("no picture")
    table, errors = evaluate(tmp_path)
    assert table.splitlines()[2].split()[:3] == ["gradients", "2", "20"]
    assert errors.count("Left out") == 1 and "0.jpg" in errors


@pytest.mark.parametrize(("directory", "message"), [("set", "more than 5 photos"), ("absent", "No such file")])
def test_a_folder_with_nothing_to_measure_is_refused(tmp_path, directory, message):
    write_set(tmp_path / "set", 2, photos_each=5)
    with pytest.raises(CommandError, match=message):
        evaluate(tmp_path / directory)


def test_the_robustness_report_sets_the_textbook_beside_us(tmp_path):
    directory, report = write_set(tmp_path / "R&D", 5, photos_each=7), tmp_path / "report.html"
    curves = {
        each["title"]: each
        for each in json.loads(evaluate(directory, "--json", "--robustness", "--html", report)[0])["robustness"]
    }
    dark = next(point for point in curves["Brightness"]["points"] if point["at"] == 0.25)
    assert dark["rank1"] == 1 and dark["textbook_rank1"] <= 0.5
    assert {36, 100} <= {point["at"] for point in curves["Number of eigenfaces"]["points"]}
    page = report.read_text(encoding="utf-8")
    assert page.count("<svg") >= 11 and "Facesite on R&amp;D" in page
