"""Accuracy as the training pages show it: always counts, and a rate only with enough independent trials."""

from dataclasses import dataclass
from typing import Any

from django import template

from recognition.evaluation.holdout import Counts, HoldoutReport
from recognition.evaluation.metrics import Proportion

# With fewer, even a perfect result has a 95% interval that reaches below 72%.
MIN_INDEPENDENT_TRIALS = 10
LABELS = {"tpir": "Named right", "misidentification_rate": "Misnamed", "fpir": "Strangers named"}

register = template.Library()


@dataclass(frozen=True)
class Figure:
    label: str
    counts: str = ""
    rate: str = ""
    interval: str = ""


@register.filter
def get_figures(counts: Counts | None) -> list[Figure]:
    """One for each of `LABELS`. `counts` is None for a comparison from release 0.1.0."""
    if counts is None:
        return [Figure(label) for label in LABELS.values()]
    return [
        _build_figure(label, Proportion(*counts["photos"][name]), Proportion(*counts["people"].get(name, (0, 0))))
        for name, label in LABELS.items()
    ]


@register.filter
def get_report_figures(report: dict[str, Any]) -> list[Figure]:
    return get_figures(HoldoutReport.from_json(report).counts)


@register.simple_tag
def get_min_independent_trials() -> int:
    return MIN_INDEPENDENT_TRIALS


def _build_figure(label: str, photos: Proportion, people: Proportion) -> Figure:
    if people.trials < MIN_INDEPENDENT_TRIALS:
        noun = "photo" if photos.trials == 1 else "photos"
        return Figure(label, f"{photos.successes:,} of {photos.trials:,} {noun}" if photos.trials else "")
    lower, upper = (100 * bound for bound in people.compute_interval())
    rate = f"{round(100 * people.successes / people.trials, 1):g}%"
    return Figure(label, f"{people.successes:,} of {people.trials:,} people", rate, f"{lower:z.0f}–{upper:.0f}%")
