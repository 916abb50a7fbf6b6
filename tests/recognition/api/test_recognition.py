import base64

import numpy as np
import pytest
from PIL import Image

from gallery.models import Visibility
from tests.support.faces import encode_jpeg, render_scene
from tests.support.galleries import enrol_person, get_portrait, render_group_photo, render_photo
from tests.support.image_formats import encode_image


def test_a_subject_is_recognised_at_once_and_a_stranger_scores_low(api):
    assert api.find_nearest_subjects(0) == []
    api.add_examples("Ada", 0)
    [ada], [stranger] = api.find_nearest_subjects(0), api.find_nearest_subjects(1)
    assert (ada["subject"], ada["similarity"] >= 0.6, 0 <= stranger["similarity"] < 0.4) == ("Ada", True, True)


def test_the_reply_has_comprefaces_shape(api):
    api.add_examples("Ada", 0, count=1)
    plain = api("POST", "/recognize", image=render_photo(0)).json()
    assert plain.keys() == {"result"}
    assert plain["result"][0].keys() == {"box", "subjects"}
    full = api("POST", "/recognize?face_plugins=age,landmarks&status=True", image=render_photo(0)).json()
    [face] = full["result"]
    box = face["box"]
    assert box.keys() == {"probability", "x_min", "y_min", "x_max", "y_max"}
    assert [box["x_min"] < x < box["x_max"] and box["y_min"] < y < box["y_max"] for x, y in face["landmarks"]] == [
        True
    ] * 5
    assert face["execution_time"]["pipeline"] > 0
    assert full["plugins_versions"]["calculator"] == "facesite.gradients"


def test_a_box_stays_inside_a_tight_image(api):
    image = encode_image(Image.fromarray(get_portrait(0)[25:100, 12:80]), "PNG")
    box = api("POST", "/recognize", image=image).json()["result"][0]["box"]
    assert 0 <= box["x_min"] < box["x_max"] <= 68
    assert 0 <= box["y_min"] < box["y_max"] <= 75


def test_the_biggest_face_comes_first_and_only_one_prediction_is_a_match(api):
    for face, name in enumerate(["Ada", "Ben", "Cy"]):
        api.add_examples(name, face)
    image = encode_jpeg(
        np.hstack(
            [render_scene(get_portrait(0), size=(320, 480), scale=1.4), render_scene(get_portrait(1), size=(320, 480))]
        )
    )
    result = api("POST", "/recognize?prediction_count=2", image=image).json()["result"]
    assert [face["subjects"][0]["subject"] for face in result] == ["Ben", "Ada"]
    assert [[each["similarity"] < 0.4 for each in face["subjects"]] for face in result] == [[False, True]] * 2
    [only] = api("POST", "/recognize?limit=1&prediction_count=-1", image=image).json()["result"]
    assert len(only["subjects"]) == 3


@pytest.mark.parametrize(
    "path",
    ["/recognize/", "/recognize?&limit=0", "/recognize?face_plugins=undefined&limit=undefined&det_prob_threshold="],
)
def test_what_real_clients_send(api, path):
    assert len(api("POST", path, image=render_photo(0)).json()["result"]) == 1


@pytest.mark.parametrize("prefix", ["", "data:image/jpeg;base64,"])
def test_images_come_as_base64_too(api, prefix):
    body = {"file": prefix + base64.encodebytes(render_photo(0)).decode()}
    assert api("POST", "/faces?subject=Ada", json=body).status_code == 201
    assert api("POST", "/recognize", json=body).json()["result"][0]["subjects"][0]["similarity"] >= 0.6


def test_verify_compares_with_one_example(api):
    [example] = api.add_examples("Ada", 0, count=1)
    same, other = (
        api("POST", f"/faces/{example}/verify", image=image).json() for image in (render_photo(0, 1), render_photo(1))
    )
    assert (same["result"][0]["subject"], same["result"][0]["similarity"] >= 0.6) == ("Ada", True)
    assert other["result"][0]["similarity"] < 0.4


def test_a_key_recognises_public_people_and_never_hears_of_hidden_ones(api):
    enrol_person("Open", 0)
    enrol_person("Club", 1, Visibility.MEMBERS)
    enrol_person("New", 2, approved=False)
    assert api.find_nearest_subjects(0)[0]["similarity"] >= 0.6
    result = api("POST", "/recognize?prediction_count=9", image=render_group_photo(1, 2)).json()["result"]
    assert [[(each["subject"], each["similarity"] < 0.4) for each in face["subjects"]] for face in result] == [
        [("Open", True)]
    ] * 2


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("/recognize", {"image": encode_jpeg(render_scene())}, 28),
        ("/faces?subject=Ada", {"image": encode_jpeg(render_scene())}, 28),
        ("/faces?subject=Ada", {"image": render_group_photo(0, 1)}, 31),
        ("/faces?subject=", {"image": render_photo(0)}, 26),
        ("/faces?subject=a%00b", {"image": render_photo(0)}, 26),
        ("/faces", {"image": render_photo(0)}, 33),
        ("/recognize", {"image": b"text"}, 21),
        ("/recognize", {}, 34),
        ("/recognize", {"json": {"file": 7}}, 26),
        ("/recognize", {"json": "[" * 5000}, 26),
        ("/recognize?limit=-1", {"image": render_photo(0)}, 26),
        ("/recognize?det_prob_threshold=nan", {"image": render_photo(0)}, 26),
        ("/recognize?prediction_count=0", {"image": render_photo(0)}, 12),
    ],
)
def test_errors_have_comprefaces_codes_and_change_nothing(api, path, body, code):
    assert api.get_error("POST", path, **body) == (400, code)
    assert api("GET", "/subjects").json() == {"subjects": []}
