"""Face recognition (Cendrillon and Lovell, section 4.4): open-set 1:N search of a gallery."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from recognition.vision.descriptors.descriptor import Descriptor
from recognition.vision.descriptors.whitening import WhiteningTransform
from recognition.vision.matching.candidates import Candidate, Match
from recognition.vision.matching.index import TemplateIndex
from recognition.vision.matching.policy import MIN_UNADAPTED_GALLERY_SIZE, ThresholdPolicy
from recognition.vision.numeric.arrays import Floats

CANDIDATE_COUNT = 4  # people, chosen by their mean, whose single photos are compared too

_revisions = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Matcher:
    descriptor: Descriptor
    whitening: WhiteningTransform
    target_fpir: float
    gallery_index: TemplateIndex
    overlay_index: TemplateIndex  # takes precedence over `gallery_index`, so that a viewer's own person costs no copy
    # Unique in this process to one set of templates: evidence from another revision is void. It is not the site's
    # revision, which also rises when a hidden person changes and would betray that.
    revision: int
    min_unadapted_gallery_size: int = MIN_UNADAPTED_GALLERY_SIZE

    @classmethod
    def build(
        cls, descriptor: Descriptor, space: WhiteningTransform, people: Mapping[int, Floats], stranger_rate: float
    ) -> Matcher:
        """`people` maps ids to (photos, size) embeddings, and `stranger_rate` is the target FPIR."""
        gallery_index, overlay_index = (TemplateIndex.from_embeddings(rows, space) for rows in (people, {}))
        return cls(descriptor, space, stranger_rate, gallery_index, overlay_index, next(_revisions))

    def with_changes(self, changes: Mapping[int, Floats | None]) -> Matcher:
        """With some people's embeddings replaced. None removes a person."""
        changed_index = TemplateIndex.from_embeddings(changes, self.whitening)
        gallery_index = self.gallery_index.without_people(changes).concatenate(changed_index)
        return replace(self, gallery_index=gallery_index, revision=next(_revisions))

    def with_overlay(self, person_id: int, embeddings: Floats) -> Matcher:
        overlay_index = TemplateIndex.from_embeddings({person_id: embeddings}, self.whitening)
        return replace(self, overlay_index=overlay_index, revision=next(_revisions))

    @cached_property
    def without_small_gallery_penalty(self) -> Matcher:
        """For duplicate checks, which display no name and should not miss a match."""
        return replace(self, min_unadapted_gallery_size=1, revision=next(_revisions))

    @cached_property
    def policy(self) -> ThresholdPolicy:
        person_ids = {template.person_id for template in self.gallery_index.templates + self.overlay_index.templates}
        gallery_size = max(len(person_ids), self.descriptor.min_effective_gallery_size)
        return ThresholdPolicy(
            self.descriptor.calibration, self.whitening, self.target_fpir, gallery_size, self.min_unadapted_gallery_size
        )

    @property
    def z_threshold(self) -> float:
        return self.policy.z_threshold

    @property
    def median_score_threshold(self) -> float:
        return self.policy.compute_median_score_threshold(self.gallery_index.templates)

    def search_candidates(self, embedding: Floats, count: int = CANDIDATE_COUNT) -> list[Candidate]:
        """The nearest `count` people, best first."""
        whitened, twice_whitened = self.whitening.transform_probe(embedding)
        candidates = {}
        for template in self.gallery_index.find_nearest(whitened, count) + self.overlay_index.templates:
            score = template.compute_score(twice_whitened)
            z_score = self.policy.compute_z_score(score, template)
            candidates[template.person_id] = Candidate(template.person_id, score, z_score)
        return sorted(candidates.values(), key=lambda candidate: -candidate.z_score)[:count]

    def select_match(self, candidates: list[Candidate], extra_margin: float = 0.0) -> Match:
        """The first candidate, if it passes the threshold by `extra_margin` z units and clearly leads."""
        return self.policy.select_match(candidates, extra_margin)

    def identify_embedding(self, embedding: Floats) -> Match:
        return self.select_match(self.search_candidates(embedding))

    def rank_candidates(self, embedding: Floats, count: int) -> list[Match]:
        """The nearest people, whether or not they pass the threshold."""
        candidates = self.search_candidates(embedding, max(count, CANDIDATE_COUNT))
        return list(map(self.policy.build_match, candidates[:count]))
