import numpy as np
import pytest

from recognition.enrolment.selection import crop_single_face
from recognition.evaluation.calibration import calibrate_onnx_descriptor
from recognition.reference import load_reference
from recognition.vision.descriptors.onnx import OnnxDescriptor, build_sface_descriptor
from recognition.vision.frames import Frame
from recognition.vision.pipeline import describe_crop
from tests.support.faces import load_orl_people, render_scene
from tests.support.video_trials import build_matcher


@pytest.fixture
def onnx(research_directory):
    return (research_directory / "models/embedding_for_tests.onnx").read_bytes()


def crops(photos):
    return [crop_single_face(Frame.from_pixels(render_scene(photo)), load_reference().locator) for photo in photos]


def test_a_calibrated_network_names_members_and_no_stranger(onnx, detector, photos):
    others = [crops(each[:3]) for each in load_orl_people().values() if len(each) < 10]
    neural = OnnxDescriptor.from_bytes(calibrate_onnx_descriptor(onnx, others, detector).to_bytes())
    embeddings = [np.array([describe_crop(crop, detector, neural) for crop in crops(each[:6])]) for each in photos[:8]]
    matcher = build_matcher({person: embeddings[person][:5] for person in range(4)}, neural)
    assert [matcher.identify_embedding(each[5]).person_id for each in embeddings] == [
        0,
        1,
        2,
        3,
        None,
        None,
        None,
        None,
    ]


def test_calibration_needs_enough_people(onnx, detector, photos):
    with pytest.raises(ValueError, match="at least 20 people, and found 2"):
        calibrate_onnx_descriptor(onnx, [crops(each[:1]) for each in photos[:2]], detector)


@pytest.mark.parametrize("content", [b"", b"not a model"])
def test_other_files_are_refused(content):
    with pytest.raises(ValueError, match="not an ONNX model"):
        build_sface_descriptor(content)
