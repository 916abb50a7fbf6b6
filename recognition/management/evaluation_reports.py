"""An evaluation as a table for the terminal, or as a page that stands alone."""

from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from recognition.charts import Axis, Series, render_line_chart
from recognition.evaluation.robustness import Curve
from recognition.evaluation.summary import EvaluationSummary

SERIES = {
    "baseline_rank1": "Textbook rank-1",
    "rank1": "Facesite rank-1",
    "tpir": "Named right",
    "misidentification_rate": "Misnamed",
}


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[list[str]]  # the first is the header
    chart: str = ""


def format_table(evaluation: EvaluationSummary) -> str:
    blocks = []
    for section in _sections(evaluation):
        widths = [max(map(len, column)) for column in zip(*section.rows, strict=True)]
        lines = [
            "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)])
            for first, *rest in section.rows
        ]
        blocks.append("\n".join([section.title, *lines]))
    return "\n\n".join(blocks)


def render_html(evaluation: EvaluationSummary, title: str) -> str:
    return render_to_string("evaluation/report.html", {"title": title, "sections": _sections(evaluation)})


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.2%}"


def _sections(evaluation: EvaluationSummary) -> list[Section]:
    totals = [
        f"{evaluation.person_count:,}",
        f"{evaluation.photo_count:,}",
        _percent(evaluation.detection_rate),
        _percent(evaluation.rank1),
    ]
    overall = [["Descriptor", "People", "Photos", "Face found", "Rank-1"], [evaluation.descriptor, *totals]]
    open_set = [["Enrolled", "Named right", "Misnamed", "Strangers named"]]
    for label, rates in (("Half of the people", evaluation.open_set), ("One person", evaluation.single_identity)):
        open_set.append([label, *map(_percent, (rates.tpir, rates.misidentification_rate, rates.fpir))])
    sections = [Section("Everybody enrolled", overall), Section("At the default threshold", open_set)]
    if evaluation.det:
        sections.append(_det_section(evaluation.det))
    return sections + [_curve_section(curve) for curve in evaluation.robustness]


def _det_section(det: list[tuple[float, float]]) -> Section:
    title, header = "Error trade-off (DET), half enrolled", ["Strangers named", "Members missed"]
    strangers, missed = zip(*det, strict=True)
    axes = Axis(header[0], log=True, percent=True), Axis(header[1], percent=True)
    chart = render_line_chart(title, [Series(header[1], strangers, missed)], *axes)
    return Section(title, [header, *([*map(_percent, point)] for point in det[::5])], mark_safe(chart))


def _curve_section(curve: Curve) -> Section:
    rows = [[str(point.level), *(_percent(getattr(point, key)) for key in SERIES)] for point in curve.points]
    section = Section(curve.title, [[curve.unit, *SERIES.values()], *rows])
    places = [point.level for point in curve.points if not isinstance(point.level, str)]
    if len(places) < 2:  # labels have no order, so the table is their picture
        return section
    columns = {label: [getattr(point, key) for point in curve.points] for key, label in SERIES.items()}
    series = [Series(label, places, rates) for label, rates in columns.items() if None not in rates]
    chart = render_line_chart(curve.title, series, Axis(curve.unit), Axis("Probes", percent=True, limits=(0, 1)))
    return Section(section.title, section.rows, mark_safe(chart))
