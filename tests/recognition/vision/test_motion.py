import numpy as np
import pytest
from scipy.signal import correlate2d

from recognition.vision.frames import Frame
from recognition.vision.motion import (
    MIN_CROSSING_STEP,
    TEMPORAL_KERNEL,
    TemporalFilter,
    compute_search_span,
    find_zero_crossings,
)
from tests.support.faces import load_astronaut, render_scene


def motions(pictures):
    temporal_filter = TemporalFilter()
    return [temporal_filter.add_frame(Frame.from_pixels(picture.astype(np.uint8))) for picture in pictures]


def test_the_kernel_is_a_high_pass_filter():
    assert TEMPORAL_KERNEL.sum() == pytest.approx(0, abs=1e-6)
    assert TEMPORAL_KERNEL @ np.arange(len(TEMPORAL_KERNEL)) == pytest.approx(0, abs=1e-6)
    gains = np.abs(np.fft.rfft(TEMPORAL_KERNEL, 64))
    assert gains[2] < gains[16] / 10


def test_zero_crossings_are_the_two_step_kernels_thresholded_and_ored():
    response = np.random.default_rng(0).normal(0, 8, (20, 30)).astype(np.float32)
    expected = np.zeros((19, 29), bool)
    for step in (np.array([[1, 1], [-1, -1]]), np.array([[1, -1], [1, -1]])):
        one, other = (correlate2d(response, step == side, "valid") for side in (1, -1))
        expected |= (np.abs(correlate2d(response, step, "valid")) > MIN_CROSSING_STEP) & (one * other < 0)
    assert expected.any()
    assert np.array_equal(find_zero_crossings(response)[:-1, :-1] == 255, expected)


def test_equation_10_the_span_is_the_deviation_over_the_root_of_the_count():
    assert (
        compute_search_span(10, 49)
        == pytest.approx(2 * compute_search_span(10, 196))
        == pytest.approx(compute_search_span(20, 196))
    )
    assert compute_search_span(10, 1) == compute_search_span(10, 9) and compute_search_span(
        10, 10_000
    ) == compute_search_span(10, 1000)


def test_two_movers_get_a_region_each(photos):
    pictures = [render_scene(photos[0][0], photos[1][0], scale=1, shift=(6 * (step % 3), 0)) for step in range(6)]
    regions = sorted(motions(pictures)[-1].find_regions())
    assert len(regions) == 2
    for (x, y, width, height), centre in zip(regions, (160, 480), strict=True):
        assert x < centre - 30 and centre + 30 < x + width and y < 200 and y + height > 280


@pytest.mark.parametrize("gains", [[1, 1, 1, 0.4, 0.4, 0.4, 1, 1, 1], np.linspace(1, 0.2, 20), [1, 0.9] * 5])
def test_a_change_of_light_is_not_motion(gains):
    room, noise = load_astronaut().mean(axis=2), np.random.default_rng(0)
    pictures = [(room * gain + noise.normal(0, 3, room.shape)).clip(0, 255) for gain in gains]
    assert not any(motion.find_regions() for motion in motions(pictures))


def test_a_new_frame_size_starts_afresh(photos):
    assert not motions([render_scene(photos[0][0]), render_scene(photos[1][0], size=(300, 400))])[-1].find_regions()
