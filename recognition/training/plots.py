"""A version's report, as figures for its page."""

from django.utils.safestring import SafeString, mark_safe

from recognition.charts import Axis, Series, render_histogram, render_line_chart
from recognition.evaluation.holdout import HoldoutReport


def render_score_plot(report: HoldoutReport) -> SafeString | None:
    counts = {"Same person": report.genuine_histogram, "Nearest other person": report.impostor_histogram}
    if not any(map(sum, counts.values())):
        return None
    title = "Scores of held-out photos against their own person and against others"
    return mark_safe(
        render_histogram(title, report.bin_edges, dict(counts), "Score", ("Threshold", report.score_threshold))
    )


def render_spectrum_plot(report: HoldoutReport) -> SafeString | None:
    if len(report.spectrum) < 2:
        return None
    series = Series("Variance", range(1, len(report.spectrum) + 1), report.spectrum)
    title = "The gallery’s variance along each of its principal components"
    return mark_safe(
        render_line_chart(title, [series], Axis("Component"), Axis("Share of variance", log=True, percent=True))
    )
