"""Scores, thresholds and socket replies must equal the recorded ones.

After an intended change, such as a new reference model, run `pytest tests/golden --record-golden` and review the diff.
"""

import itertools
import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

from recognition.evaluation.calibration import calibrate_onnx_descriptor
from recognition.evaluation.holdout import evaluate_holdout
from recognition.reference import load_reference
from recognition.vision.adaptation import adapt
from recognition.vision.frames import Frame
from recognition.vision.matching import Matcher
from recognition.vision.pipeline import describe_crop, identify_photo
from recognition.vision.results import HINTS
from recognition.vision.sitting import Sitting
from tests.support.faces import encode_jpeg, get_jitter, load_astronaut, render_jpeg_clip, render_scene
from tests.support.galleries import enrol_person, get_crops, get_portrait, run_command, run_job, write_people

PERSON_COUNT = 13
EMPTY_ROOM = render_scene()


@cache
def load_descriptor(name):
    if name != "neural":
        return load_reference().descriptors[name]
    onnx = (Path(__file__).parents[1] / "stored/pooling.onnx").read_bytes()
    return calibrate_onnx_descriptor(
        onnx, [get_crops(face, range(2)) for face in range(4, 26)], load_reference().locator
    )


@cache
def compute_embeddings(descriptor):
    """Of seven photos of each person."""
    return {
        face: np.array(
            [describe_crop(crop, load_reference().locator, descriptor) for crop in get_crops(face, range(7))]
        )
        for face in range(PERSON_COUNT)
    }


def cover_face(image, top, bottom):
    covered = image.copy()
    covered[top:bottom, 240:400] = data.brick()[: bottom - top, :160]
    return covered


@pytest.mark.parametrize("name", ["gradients", "pixels", "neural"])
def test_scores_and_thresholds(check_golden, name):
    descriptor = load_descriptor(name)
    embeddings, records = compute_embeddings(descriptor), [{"fingerprint": descriptor.fingerprint}]
    for person_count, is_adapted in itertools.product((1, 3, 11), (False, True)):
        gallery = {face: embeddings[face][:5] for face in range(person_count)}
        space = adapt(descriptor, gallery) if is_adapted else descriptor.space
        matcher = Matcher.build(descriptor, space, gallery, stranger_rate=1 / 200)
        records.append({"z_threshold": matcher.z_threshold, "median_score_threshold": matcher.median_score_threshold})
        for probe in (embeddings[face][6] for face in (0, 2, 11, 12)):
            candidates = [
                dict(zip(("id", "score", "z_score"), row, strict=True)) for row in matcher.search_candidates(probe)
            ]
            records.append({"candidates": candidates, "match": matcher.identify_embedding(probe)})
    check_golden(f"scores_{name}", records)


def test_holdout_report(check_golden):
    descriptor = load_descriptor("pixels")
    embeddings = compute_embeddings(descriptor)
    sessions = {face: [face % 3 and index > 3 for index in range(7)] for face in embeddings}
    report = evaluate_holdout(descriptor, embeddings | {12: embeddings[0]}, sessions, 1 / 200, set(range(10)))
    rates = [report.tpir, report.misidentification_rate, report.fpir]
    counts = [list(report.counts[unit].values()) for unit in ("photos", "people")]
    check_golden("holdout", [rates, counts, report.score_threshold, report.confused_pairs, report.spectrum[:10]])


def test_evaluate_json(check_golden, tmp_path):
    directory = write_people(tmp_path, {str(face): face for face in range(8)}, range(7))
    check_golden("evaluate", [json.loads(run_command("evaluate", directory, "--json", "--descriptor", "pixels"))])


def test_photo_results(check_golden):
    model, image = load_reference(), render_scene(get_portrait(0))
    gallery = {face: rows[:5] for face, rows in compute_embeddings(model.gradients).items() if face < 2}
    matcher = Matcher.build(model.gradients, model.gradients.space, gallery, stranger_rate=1 / 200)
    images = [
        load_astronaut(),
        render_scene(*map(get_portrait, range(3)), scale=1.5),
        np.rot90(image),
        image // 24,
        image[:, :345],
    ]
    images += [
        cv2.GaussianBlur(image, (0, 0), 9),
        cover_face(image, 200, 250),
        render_scene(get_portrait(0), scale=0.48),
    ]
    results = (identify_photo(Frame.from_pixels(image), model.locator, matcher) for image in images)
    check_golden("photos", [[result.as_json({0: "Ada", 1: "Ben"}) for result in faces] for faces in results])


def test_hints_for_occluded_faces(check_golden):
    records = []
    for face in range(6):
        selector, image = Sitting(load_reference()), render_scene(get_portrait(face))
        images = [image, *(cover_face(image, 200, bottom) for bottom in range(230, 330, 10))]
        records.append(
            [
                HINTS.get(selector.offer(Frame.from_pixels(image), index / 5).quality_issue)
                for index, image in enumerate(images)
            ]
        )
    check_golden("occlusion", records)


def test_live_socket_replies(check_golden, open_camera, socket_server):
    socket_server.set_frame_interval(1 / 15)
    enrol_person("Ada", 0)
    enrol_person("Ben", 1)
    run_job()
    images = [EMPTY_ROOM] * 3
    images += [render_scene(get_portrait(0, 5 + index // 10), **get_jitter(index)) for index in range(20)]
    images += [cover_face(images[-1], 190, 190 + 12 * index) for index in range(1, 10)]
    images += (
        [render_scene(get_portrait(0))] * 4
        + [render_scene(get_portrait(0)) // 24] * 18
        + [render_scene(get_portrait(4))] * 4
    )
    images += [
        render_scene(get_portrait(1), get_portrait(5), get_portrait(0), scale=1.4, **get_jitter(index))
        for index in range(20)
    ]
    camera = open_camera()
    check_golden("live_socket", [camera.request_reply(frame) for frame in [*map(encode_jpeg, images), b"not a JPEG"]])


def test_enrolment_socket_replies(check_golden, open_camera, member, member_client, socket_server):
    socket_server.set_frame_interval(0.2)
    camera = open_camera(member_client, "enrol")
    camera.send_option(skip="left")
    frames = [encode_jpeg(EMPTY_ROOM), *render_jpeg_clip([get_portrait(0, index) for index in range(5)], 4) * 3]
    replies = [camera.request_reply(frame) for frame in frames]
    [saved] = {json.dumps(reply.pop("saved") | {"photos": None}) for reply in replies if reply["step"] == "done"}
    eye_distances = sorted(member.photos.values_list("eye_distance", flat=True))
    check_golden("enrolment_socket", [*replies, json.loads(saved), {"eye_distance": eye_distances}])
