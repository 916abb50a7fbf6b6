"""Retraining: fit the second eigenspace to a gallery.

Au, Legare and Shaikh propose a universal space followed by one for each person. We fit one for
the whole gallery, which needs far fewer photos of each.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from recognition.vision.descriptors.calibration import STANDARD_NORMAL
from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.matching.scores import compute_impostor_scores
from recognition.vision.numeric.arrays import Floats
from recognition.vision.numeric.eigenspace import compute_principal_axes

MAX_FITTED_PERSON_COUNT = 2000  # people; more change the fit by nothing that matters
# How much each kind of scatter counts against the reference's. Directions in which one person's
# photos differ say little about who it is, and nor do those that many people share.
WITHIN_WEIGHT, BETWEEN_WEIGHT, CENTRE_WEIGHT = 2.0, 2.0, 8.0
# A larger gallery counts as this many people. At full weight it would damp every direction that
# tells people apart, and leave the noise. At 32, a large gallery at one camera names strangers.
MAX_BETWEEN_CLASS_PERSON_COUNT = 100
MIN_ATTENUATION = 0.01  # smaller ones are dropped, which keeps a small gallery's space small
MIN_COHORT_SIZE = 8  # people, before their scores against each other mean anything
# The gallery's tail is read at these shares of pairs. The rarer is still common enough that twins,
# or one person enrolled twice, cannot move it far.
COHORT_TAIL_FRACTIONS = (0.25, 0.04)


def adapt(descriptor: Descriptor, people: Mapping[int, Floats]) -> WhiteningTransform:
    chosen = [people[person] for person in sorted(people) if len(people[person])]
    groups = [embeddings.astype(np.float32) for embeddings in chosen[:: len(chosen) // MAX_FITTED_PERSON_COUNT + 1]]
    if not groups:
        return descriptor.space
    means = np.array([group.mean(axis=0) for group in groups])
    centre = means.mean(axis=0)
    offsets = [WITHIN_WEIGHT**0.5 * (group - mean) for group, mean in zip(groups, means, strict=True)]
    if descriptor.attenuates_shared_variance:
        between = BETWEEN_WEIGHT * min(MAX_BETWEEN_CLASS_PERSON_COUNT / len(groups), 1)
        offsets += [between**0.5 * (means - centre), (CENTRE_WEIGHT * (len(groups) - 1)) ** 0.5 * centre]
    # The weights suit some 600 dimensions. With fewer, each direction gathers more scatter.
    directions, scatters = compute_principal_axes(
        np.vstack(offsets) * (descriptor.embedding_size / 600) ** 0.5, descriptor.embedding_size
    )
    least = scatters[-1] if len(scatters) == descriptor.embedding_size else 0
    damping = 1 - np.sqrt((1 + least) / (1 + scatters))
    kept = damping > MIN_ATTENUATION
    space = WhiteningTransform(directions[kept], damping[kept], centre, len(groups), threshold_offset=0.0)
    return replace(space, threshold_offset=_estimate_threshold_offset(descriptor, space, groups))


def _estimate_threshold_offset(descriptor: Descriptor, space: WhiteningTransform, groups: list[Floats]) -> float:
    """How far the gallery's people, each taken as a stranger to the rest, score above the calibration."""
    if len(groups) < MIN_COHORT_SIZE:
        return 0.0
    eased = float(np.mean([space.compute_domain_affinity(group.mean(axis=0)) for group in groups]))
    scores = np.quantile(compute_impostor_scores(space.transform_groups(groups)), 1 - np.array(COHORT_TAIL_FRACTIONS))
    seen = [
        descriptor.calibration.compute_z_score(
            score, eased * descriptor.calibration.compute_mean_shift(space.person_count)
        )
        for score in scores
    ]
    slope, intercept = np.polyfit([-STANDARD_NORMAL.inv_cdf(share) for share in COHORT_TAIL_FRACTIONS], seen, 1)
    return max(float(intercept + (slope - 1) * 3), 0.0)  # at three deviations, where thresholds lie
