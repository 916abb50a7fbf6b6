"""Small plots as inline SVG.

They use presentation attributes and no style, so they pass a strict content security policy.
Axes and text take the page's text colour, so they suit light and dark pages.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 420, 250
LEFT, RIGHT, TOP, BOTTOM = 56, 404, 12, 206
LEGEND_ROW = 20
LETTER_WIDTH = 6.8
# Each has a contrast of 3:1 on white and on near-black. Dashes tell them apart without colour.
COLOURS = ("#2f7fe0", "#d9640a", "#12976b", "#c257b0", "#8a7f1f", "#7d8590")
DASHES = ("none", "6 3", "2 3", "9 3 2 3", "4 4", "1 4")

Range = tuple[float, float]


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Axis:
    label: str
    log: bool = False
    percent: bool = False
    limits: Range | None = None


@dataclass(frozen=True)
class _Scale:
    """Maps an axis's values to positions in the drawing."""

    axis: Axis
    low: float
    high: float
    span: Range

    @classmethod
    def fit(cls, axis: Axis, values: Sequence[float], span: Range) -> _Scale:
        shown = [value for value in values if _can_show(axis, value)] or [1.0]
        low, high = axis.limits or (min(shown), max(shown))
        if low == high:
            low, high = (low / 10, high * 10) if axis.log else (low, high + 1)
        return cls(axis, low, high, span)

    def place(self, value: float) -> float:
        warp = math.log10 if self.axis.log else float
        value = min(max(value, self.low), self.high)
        share = (warp(value) - warp(self.low)) / (warp(self.high) - warp(self.low))
        return round(self.span[0] + share * (self.span[1] - self.span[0]), 1)

    def ticks(self) -> list[tuple[float, str]]:
        if self.axis.log:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            steps = (1, 2, 5) if len(powers) <= 3 else (1,)
            values = [m * 10.0**p for p in powers[:: len(powers) // 8 + 1] for m in steps]
        else:
            rough = (self.high - self.low) / 6
            unit = 10.0 ** math.floor(math.log10(rough))
            step = next(m * unit for m in (1, 2, 5, 10) if m * unit >= rough)
            multiples = range(math.floor(self.low / step), math.ceil(self.high / step) + 1)
            values = [multiple * step for multiple in multiples]
        return [
            (self.place(value), f"{value * 100:g}%" if self.axis.percent else f"{value:g}")
            for value in values
            if self.low - 1e-12 <= value <= self.high + 1e-12
        ]


def render_line_chart(title: str, series: Sequence[Series], x: Axis, y: Axis) -> str:
    """Labelled lines. Points that an axis cannot show (NaN, or zero on a log axis) are left out."""
    across = _Scale.fit(x, [value for line in series for value in line.x], (LEFT, RIGHT))
    up = _Scale.fit(y, [value for line in series for value in line.y], (BOTTOM, TOP))
    marks = [_line(line, index, across, up) for index, line in enumerate(series)]
    return _figure(title, across, up, marks, [line.label for line in series])


def render_histogram(
    title: str,
    edges: Sequence[float],
    counts: dict[str, Sequence[float]],
    x_label: str,
    marker: tuple[str, float] | None = None,
) -> str:
    """Overlaid distributions, each as shares of its own total, and a labelled vertical marker."""
    shares = {label: [n / (sum(bins) or 1) for n in bins] for label, bins in counts.items()}
    # The headroom keeps the marker's label clear of the tallest bar.
    peak = 1.15 * max((share for bins in shares.values() for share in bins), default=0) or 1
    across = _Scale.fit(Axis(x_label), edges, (LEFT, RIGHT))
    up = _Scale.fit(Axis("Share", percent=True), (0, peak), (BOTTOM, TOP))
    marks = []
    for index, bins in enumerate(shares.values()):
        steps = "".join(f"V{up.place(share)}H{across.place(edge)}" for share, edge in zip(bins, edges[1:], strict=True))
        marks.append(
            f'<path d="M{LEFT} {BOTTOM}{steps}V{BOTTOM}" {_pen(index)} '
            f'fill="{COLOURS[index % len(COLOURS)]}" fill-opacity=".25"/>'
        )
    if marker:
        at = across.place(marker[1])
        marks.append(f'<path d="M{at} {TOP}V{BOTTOM}" stroke="currentColor"/>')
        side, anchor = (5, "start") if at < WIDTH * 0.7 else (-5, "end")
        marks.append(_text(at + side, TOP + 11, marker[0], anchor))
    return _figure(title, across, up, marks, list(counts))


def _can_show(axis: Axis, value: float) -> bool:
    return math.isfinite(value) and (value > 0 or not axis.log)


def _line(line: Series, index: int, across: _Scale, up: _Scale) -> str:
    points = [
        (across.place(x), up.place(y))
        for x, y in zip(line.x, line.y, strict=True)
        if _can_show(across.axis, x) and _can_show(up.axis, y)
    ]
    path = " ".join(f"{x},{y}" for x, y in points)
    dots = "".join(f'<circle cx="{x}" cy="{y}" r="2.5"/>' for x, y in points if len(points) <= 16)
    return f'<polyline points="{path}" fill="none" {_pen(index)}/><g fill="{COLOURS[index % len(COLOURS)]}">{dots}</g>'


def _pen(index: int) -> str:
    colour, dashes = COLOURS[index % len(COLOURS)], DASHES[index % len(DASHES)]
    return f'stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def _axes(across: _Scale, up: _Scale) -> str:
    grid = "".join(f"M{LEFT} {y}H{RIGHT}" for y, _ in up.ticks())
    grid += "".join(f"M{x} {BOTTOM}v4" for x, _ in across.ticks())
    return "".join([
        f'<path d="{grid}" stroke="currentColor" stroke-opacity=".15"/>',
        f'<path d="M{LEFT} {BOTTOM}H{RIGHT}" stroke="currentColor" stroke-opacity=".5"/>',
        *(_text(LEFT - 6, y + 4, label, "end") for y, label in up.ticks()),
        *(_text(x, BOTTOM + 17, label) for x, label in across.ticks()),
        _text((LEFT + RIGHT) / 2, BOTTOM + 36, across.axis.label),
        f'<g transform="rotate(-90)">{_text(-(TOP + BOTTOM) / 2, 11, up.axis.label)}</g>',
    ])  # fmt: skip


def _legend(labels: Sequence[str]) -> tuple[str, float]:
    """The legend, wrapped into rows under the plot, and the height of the whole figure."""
    if len(labels) < 2:
        return "", HEIGHT
    x, y, parts = float(LEFT), HEIGHT + 10, []
    for index, label in enumerate(labels):
        width = 28 + LETTER_WIDTH * len(label)
        if x > LEFT and x + width > WIDTH:
            x, y = LEFT, y + LEGEND_ROW
        parts += [f'<path d="M{x:g} {y}h22" {_pen(index)}/>', _text(x + 28, y + 4, label, "start")]
        x += width + 12
    return "".join(parts), y + LEGEND_ROW / 2


def _figure(title: str, across: _Scale, up: _Scale, marks: list[str], labels: list[str]) -> str:
    legend, height = _legend(labels)
    return (
        f'<svg class="chart" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" '
        f'role="img" aria-label="{escape(title)}" font-size="12" fill="currentColor">'
        f"{_axes(across, up)}{''.join(marks)}{legend}</svg>"
    )
