"""Our accuracy beside the peers' on the same splits, then mixed galleries, detection and the video trials.

python -m tests.benchmarks.accuracy [--no-peers]
"""

import sys
from itertools import product

import numpy as np

from recognition.evaluation.datasets import ENROLLED_PHOTO_COUNT, list_photos_by_person, load_dataset, read_frame
from recognition.evaluation.protocols import run_open_set_protocol
from recognition.evaluation.summary import EvaluationSummary
from recognition.reference import load_reference
from recognition.vision.location import find_faces
from recognition.vision.threads import use_one_thread
from tests.benchmarks.research import PeerProcess, get_research_directory
from tests.support.mixed_gallery import ONE_CAMERA_SETS, run_mixed_camera_protocol
from tests.support.video_trials import list_clips_by_person, run_one_second_trials, run_single_identity_trials

SETS = (*ONE_CAMERA_SETS, "lfw")
PEERS = [("YuNet", "Eigenfaces"), ("YuNet", "Fisherfaces"), ("YuNet", "LBPH"), ("dlib", "dlib")]


def named_at_one_percent(own, strangers):
    """The share of members' scores over the threshold that passes 1% of strangers. Hindsight picks it."""
    return np.mean(np.array(own) > np.sort(strangers)[::-1][len(strangers) // 100])


def measure_accuracy(people, descriptor):
    dataset = load_dataset(people, load_reference().locator, descriptor, lambda: None)
    result, outcomes = (
        EvaluationSummary.from_dataset(dataset, []),
        run_open_set_protocol(descriptor, dataset.build_subjects()),
    )
    own = [
        each.margin if each.nearest_id == each.person_id else -np.inf for each in outcomes if each.person_id is not None
    ]
    hindsight = named_at_one_percent(own, [each.margin for each in outcomes if each.person_id is None])
    half, alone = result.open_set, result.single_identity
    return (
        f"rank-1 {result.rank1:6.1%}, at 1% of strangers {hindsight:6.1%} | default: named {half.tpir:6.1%},"
        f" misnamed {half.misidentification_rate:.2%}, strangers {half.fpir:.2%} | alone: named {alone.tpir:6.1%},"
        f" strangers {alone.fpir:.2%} | found {result.detection_rate:.1%}"
    )


def print_mixed_galleries(faces, descriptor):
    studies = {
        name: load_dataset(
            list_photos_by_person(faces / "eval" / name), load_reference().locator, descriptor, lambda: None
        )
        for name in ONE_CAMERA_SETS
    }
    for name, newcomers in product(ONE_CAMERA_SETS, (False, True)):
        rates = run_mixed_camera_protocol(studies, name, newcomers)
        print(
            f"{name:8}{descriptor.name:12} among other cameras, {newcomers=}: named {rates.tpir:.1%},"
            f" misnamed {rates.misidentification_rate:.2%}, strangers {rates.fpir:.2%}"
        )


def measure_peer_accuracy(peers, finder, recogniser, people):
    def scores(members):
        peers.call("train", finder, recogniser, {person: people[person][:ENROLLED_PHOTO_COUNT] for person in members})
        for person in members:
            answers = peers.call("identify", people[person][ENROLLED_PHOTO_COUNT:])
            yield from (-distance if named == person else -np.inf for named, distance in answers)

    rank1, own, strangers = np.isfinite(list(scores(range(len(people))))).mean(), [], []
    for side in (0, 1):
        own += scores(range(side, len(people), 2))
        others = [photo for photos in people[1 - side :: 2] for photo in photos]
        strangers += [-distance for _, distance in peers.call("identify", others)]
    return f"rank-1 {rank1:6.1%}, at 1% of strangers {named_at_one_percent(own, strangers):6.1%}"


def main():
    use_one_thread()
    faces, reference = get_research_directory() / "faces", load_reference()
    for name in SETS:
        people = list_photos_by_person(faces / "eval" / name)
        for descriptor in reference.descriptors.values():
            print(f"{name:8}{descriptor.name:12}", measure_accuracy(people, descriptor), flush=True)
        if "--no-peers" not in sys.argv:
            with PeerProcess() as peers:
                encoded = [[path.read_bytes() for path in paths] for paths in people]
                for finder, recogniser in PEERS:
                    if (name, recogniser) == ("lfw", "Fisherfaces"):
                        continue  # OpenCV's fails to train when most people have a single photo
                    print(
                        f"{name:8}{recogniser:12}",
                        measure_peer_accuracy(peers, finder, recogniser, encoded),
                        flush=True,
                    )
    for descriptor in reference.descriptors.values():
        print_mixed_galleries(faces, descriptor)
    clutter = [read_frame(path) for path in sorted((faces / "eval/clutter").iterdir())]
    print(
        f"False boxes: {sum(len(find_faces(each, reference.locator)) for each in clutter)} in {len(clutter)} pictures"
    )
    for clip in range(max(map(len, list_clips_by_person(faces / "video/standing")))):
        right, wrong = run_one_second_trials(faces / "video/standing", reference.gradients, clip)
        print(f"Enrolled from clip {clip + 1}: {right} of 100 one-second trials right, {wrong} wrong")
        for retrained in (False, True):
            own, others = run_single_identity_trials(faces / "video/standing", reference.gradients, clip, retrained)
            print(f"  alone, {retrained=}: own frames named {np.mean(own):.1%}, others' {sum(others)} of {len(others)}")


if __name__ == "__main__":
    main()
