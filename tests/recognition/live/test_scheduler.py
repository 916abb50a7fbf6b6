from recognition.live.scheduler import FrameCostEstimator
from recognition.vision.descriptors.onnx import OnnxDescriptor
from tests.support.faces import encode_jpeg, render_scene


def test_onnx_descriptor_never_runs_inline(descriptor):
    jpeg = encode_jpeg(render_scene())
    assert FrameCostEstimator().can_run_inline(jpeg, descriptor)
    assert not FrameCostEstimator().can_run_inline(jpeg, OnnxDescriptor("", descriptor.calibration, b"", 128))
