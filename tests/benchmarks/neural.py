"""The neural descriptor with the test model: accuracy, calibrated on other people, and the cost of a live frame.

python -m tests.benchmarks.neural
"""

from functools import partial

import cv2
import numpy as np

from recognition.enrolment.selection import crop_directory_faces
from recognition.evaluation.calibration import calibrate_onnx_descriptor
from recognition.evaluation.datasets import list_photos_by_person
from recognition.parallel import map_in_threads
from recognition.reference import load_reference
from recognition.vision.threads import use_one_thread
from tests.benchmarks.accuracy import SETS, measure_accuracy, print_mixed_galleries
from tests.benchmarks.pipeline import CLIPS, FRAME_COUNT, FRAME_RATE, load_footage, measure_milliseconds
from tests.benchmarks.research import get_research_directory
from tests.support.video_trials import build_matcher, compute_clip_embeddings, identify_frames

CALIBRATION_PEOPLE = 400


def main():
    use_one_thread()
    faces, model = get_research_directory() / "faces", get_research_directory() / "models/embedding_for_tests.onnx"
    people = map_in_threads(
        partial(crop_directory_faces, detector=load_reference().locator),
        sorted((faces / "train/lfw").iterdir())[:CALIBRATION_PEOPLE],
    )
    neural = calibrate_onnx_descriptor(model.read_bytes(), people, load_reference().locator)
    for name in SETS:
        print(f"{name:8}", measure_accuracy(list_photos_by_person(faces / "eval" / name), neural), flush=True)
    print_mixed_galleries(faces, neural)

    detector = cv2.FaceDetectorYN.create(str(model.with_name("face_detection_yunet_2023mar.onnx")), "", (320, 240), 0.7)
    recogniser = cv2.FaceRecognizerSF.create(str(model), "")

    def on_every_frame(frames):
        for frame in frames:
            picture = cv2.imdecode(np.frombuffer(frame, np.uint8), cv2.IMREAD_COLOR)
            rows = detector.detect(cv2.resize(picture, (320, 240)))[1]
            for row in [] if rows is None else rows:
                recogniser.feature(recogniser.alignCrop(picture, row * 2))

    matcher = build_matcher({1: compute_clip_embeddings(faces / "video/webcam/talking_face.mp4", neural)}, neural)
    for name, (path, start, stop) in CLIPS.items():
        frames = load_footage(faces / "video" / path, start, stop, (640, 480))
        timed = [(index / FRAME_RATE, frame) for index, frame in enumerate(frames)]
        live = measure_milliseconds(lambda timed=timed: identify_frames(timed, matcher), FRAME_COUNT)
        theirs = measure_milliseconds(lambda frames=frames: on_every_frame(frames[::3]), FRAME_COUNT // 3)
        print(f"{name:18} ours {live:.2f} ms a frame, YuNet and the model on every frame {theirs:.2f} ms")


if __name__ == "__main__":
    main()
