"""Whether samples show one person: clustering, 1:1 verification and duplicate search.

Each threshold is a z-score of the descriptor's calibration, which describes impostors at the same camera, or comes
from a Matcher. So none depends on the range of one descriptor's cosines.
"""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.matching import CANDIDATE_COUNT, Matcher
from recognition.vision.matching.scores import compute_score_matrix
from recognition.vision.numeric.arrays import Booleans, Floats, Integers

# Two clusters are one person if their mean pairwise z-score reaches the higher of two thresholds. Both rise with the
# evidence that the samples share a camera: strangers in one studio score as high as one person in two news photos.
#
# The first depends on the capture conditions. It is MIN_MERGE_Z for unrelated ones, which about 1 impostor pair in 10
# passes (LFW), and MAX_MERGE_Z for equal ones, which 1 in 100 does (MUCT).
MIN_MERGE_Z, MAX_MERGE_Z = -0.2, 2.3
CONDITION_WIDTH, CONDITION_GAIN_Z = 0.4, 4.0  # of a Gaussian in the RMS difference of log luminance
CONDITION_GRID = (8, 8)
BLACK_LEVEL = 8  # grey levels added before the logarithm, so that noise in dark cells does not dominate
# The second is a fraction of the mean z-score within the larger cluster, up to the 95th percentile of MUCT's impostors.
COHESION_FRACTION, MAX_COHESION_THRESHOLD_Z = 0.2, 1.5
# Frames that are a moment apart score far above an impostor. No two people of MUCT reach the first z-score, which
# links two frames. Under the second, which 1 impostor in 20 passes, a frame shows another person.
MIN_FRAME_LINK_Z, MIN_SAME_PERSON_Z = 4.6, 1.64


def cluster_samples(descriptor: Descriptor, embeddings: Floats, crop_jpegs: Sequence[bytes]) -> Integers:
    """A label for each sample, equal for those that show one person."""
    scores = np.clip(embeddings.astype(np.float32) @ embeddings.astype(np.float32).T, -1, 1)
    z_scores = np.vectorize(descriptor.calibration.compute_z_score)(scores)
    conditions = np.array([_describe_condition(jpeg) for jpeg in crop_jpegs])
    distances = np.linalg.norm(conditions[:, None] - conditions, axis=2)
    pair_thresholds = MIN_MERGE_Z + CONDITION_GAIN_Z * np.exp(-np.square(distances / CONDITION_WIDTH))
    return _link_clusters(z_scores, np.minimum(pair_thresholds, MAX_MERGE_Z))


def _describe_condition(crop_jpeg: bytes) -> Floats:
    """The light on the head and its background: a grid of log luminances less their mean, then that mean."""
    grey = cv2.imdecode(np.frombuffer(crop_jpeg, np.uint8), cv2.IMREAD_REDUCED_GRAYSCALE_8)
    if grey is None:  # a damaged crop, whose embedding is still valid
        grey = np.zeros(CONDITION_GRID, np.uint8)
    levels = np.log(cv2.resize(grey, CONDITION_GRID, interpolation=cv2.INTER_AREA).ravel() + np.float32(BLACK_LEVEL))
    return np.append((levels - levels.mean()) / len(levels) ** 0.5, levels.mean())


def _link_clusters(z_scores: Floats, pair_thresholds: Floats) -> Integers:
    """Average-linkage clustering. Both arguments are symmetric (samples, samples) matrices."""
    count = len(z_scores)
    sums = np.array([z_scores, pair_thresholds]) * (1 - np.eye(count))  # between clusters; on the diagonal, within one
    labels, sizes, cohesion_thresholds = np.arange(count), np.ones(count), np.full(count, -np.inf)
    while True:
        live = np.flatnonzero(sizes)
        mean_z, thresholds = sums[:, live[:, None], live] / np.outer(sizes[live], sizes[live])
        is_eligible = mean_z >= np.maximum(thresholds, cohesion_thresholds[live, None])
        is_eligible &= sizes[live, None] >= sizes[live]  # the row is the larger cluster of a pair
        np.fill_diagonal(is_eligible, False)
        if not is_eligible.any():
            return labels
        kept, absorbed = live[list(divmod(np.where(is_eligible, mean_z, -np.inf).argmax(), len(live)))]
        sums[:, kept] += sums[:, absorbed]
        sums[:, :, kept] += sums[:, :, absorbed]
        sizes[kept], sizes[absorbed] = sizes[kept] + sizes[absorbed], 0
        labels[labels == absorbed] = kept
        cohesion = sums[0, kept, kept] / (sizes[kept] * (sizes[kept] - 1))
        cohesion_thresholds[kept] = min(COHESION_FRACTION * cohesion, MAX_COHESION_THRESHOLD_Z)


def find_inconsistent_samples(labels: Integers, is_trusted: Booleans) -> Booleans:
    """The samples whose cluster has no trusted sample or, if none is trusted, no more than half of all samples."""
    if is_trusted.any():
        return ~np.isin(labels, labels[is_trusted])
    return np.asarray(2 * np.bincount(labels)[labels] <= len(labels))


def has_many_identities(labels: Integers) -> bool:
    """Whether there are three or more clusters, none of which has a majority."""
    return len(set(labels)) >= 3 and 2 * int(np.bincount(labels).max()) <= len(labels)


def are_different_people(label_groups: Sequence[Integers]) -> bool:
    """Whether most pairs of groups differ in their most frequent label."""
    modes = np.array([np.bincount(labels).argmax() for labels in label_groups])
    return bool(2 * (modes[:, None] != modes).sum() > len(modes) * (len(modes) - 1))


def find_unverified_samples(descriptor: Descriptor, embeddings: Floats, trusted: Floats, target_fmr: float) -> Booleans:
    """Which rows of `embeddings` fail 1:1 verification against `trusted`: all of them, if it is empty."""

    def find_failures(template: Floats) -> Booleans:
        matcher = Matcher.build(descriptor, descriptor.space, {0: template}, target_fmr).without_small_gallery_penalty
        return np.array([matcher.identify_embedding(embedding).person_id is None for embedding in embeddings])

    is_unverified = find_failures(trusted)
    if not is_unverified.any() or 2 * is_unverified.sum() > len(embeddings):
        return is_unverified
    # Most of the batch is verified, so its frontal samples can verify its turned or shaded ones.
    return is_unverified & find_failures(np.concatenate([trusted, embeddings[~is_unverified]]))


def find_linked_frames(descriptor: Descriptor, embeddings: Floats, seed_count: int) -> Booleans:
    """The frames that a chain of clear matches links to the person who is in most of the first `seed_count`."""
    is_linked = embeddings @ embeddings.T > descriptor.calibration.compute_score(MIN_FRAME_LINK_Z)
    for _ in range(len(is_linked).bit_length()):
        is_linked = is_linked @ is_linked
    return np.asarray(is_linked[is_linked[:, :seed_count].sum(axis=1).argmax()])


def is_another_person(descriptor: Descriptor, embedding: Floats, earlier_frames: Floats) -> bool:
    """Whether `embedding` shows another person than `earlier_frames` of the same stream."""
    return (
        descriptor.calibration.compute_z_score(compute_score_matrix(embedding[None], [earlier_frames]).item())
        < MIN_SAME_PERSON_Z
    )


def find_matching_identities(
    matcher: Matcher, embedding: Floats, extra_margin: float = 0.0, claimed_id: int | None = None
) -> set[int]:
    """Each person whom `embedding` could be named as, if the gallery held only them and `claimed_id`.

    `matcher.match` names nobody when a face has two records. `extra_margin` is in z units.
    """
    count = CANDIDATE_COUNT
    while True:
        candidates = matcher.without_small_gallery_penalty.search_candidates(embedding, count)
        claimed = [candidate for candidate in candidates if candidate.person_id == claimed_id]
        matches = [matcher.select_match([candidate, *claimed], extra_margin).person_id for candidate in candidates]
        if len(matches) < count or matches[-1] is None:
            return {person_id for person_id in matches if person_id is not None}
        count *= 2  # or enough duplicates of a face would push its owner off the list


def group_by_matching_identity(
    matcher: Matcher, embeddings: Floats, extra_margin: float = 0.0, claimed_id: int | None = None
) -> dict[int, list[int]]:
    """For each person whom `find_matching_identities` finds, the indices of the rows that match, most rows first."""
    indices = defaultdict(list)
    for index, embedding in enumerate(embeddings):
        for person_id in find_matching_identities(matcher, embedding, extra_margin, claimed_id):
            indices[person_id].append(index)
    return dict(sorted(indices.items(), key=lambda item: -len(item[1])))
