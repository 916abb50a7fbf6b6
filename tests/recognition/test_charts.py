from xml.etree import ElementTree

import pytest

from recognition.charts import BOTTOM, LEFT, RIGHT, TOP, Axis, Series, render_histogram, render_line_chart


def points_of(svg):
    line = ElementTree.fromstring(svg).find("{*}polyline")
    return [tuple(map(float, point.split(","))) for point in line.get("points").split()]


def test_a_log_axis_spaces_decades_evenly_and_leaves_out_zero():
    svg = render_line_chart(
        "t", [Series("a", [0, 0.01, 0.1, 1], [0, 0, 1, 2])], Axis("x", log=True, percent=True), Axis("y")
    )
    assert points_of(svg) == [(LEFT, BOTTOM), ((LEFT + RIGHT) / 2, (TOP + BOTTOM) / 2), (RIGHT, TOP)]
    assert {"1%", "10%", "100%"} <= set(ElementTree.fromstring(svg).itertext())


def test_labels_stay_text_and_nothing_needs_a_style():
    hostile = '<script>"&'
    series = [Series(hostile, [0, 1], [0, 1]), Series("b", [0, 1], [1, 0])]
    svg = render_line_chart(hostile, series, Axis(hostile), Axis("y"))
    root = ElementTree.fromstring(svg)
    assert root.get("aria-label") == hostile
    assert list(root.itertext()).count(hostile) == 2
    assert "style" not in svg


@pytest.mark.parametrize(("values", "drawn"), [([], 0), ([3], 1), ([float("nan"), 2, 2], 2)])
@pytest.mark.parametrize("log", [False, True])
def test_too_little_data_still_draws(values, drawn, log):
    assert (
        len(points_of(render_line_chart("t", [Series("a", values, values)], Axis("x", log), Axis("y", log)))) == drawn
    )


def test_histograms_of_different_sizes_are_drawn_as_shares():
    root = ElementTree.fromstring(
        render_histogram("t", [0, 1, 2], {"few": [1, 3], "many": [100, 300]}, "x", ("Limit", 1))
    )
    few, many = (path.get("d") for path in root.iterfind("{*}path[@fill-opacity]"))
    assert few == many
    assert "Limit" in root.itertext()
