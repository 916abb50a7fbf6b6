import pytest

from recognition.evaluation.metrics import Proportion


# From `scipy.stats.binomtest(successes, trials).proportion_ci(method="wilson")`.
@pytest.mark.parametrize(
    ("successes", "trials", "expected_interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_interval_matches_scipy(successes, trials, expected_interval):
    assert Proportion(successes, trials).compute_interval() == pytest.approx(expected_interval, abs=1e-4)
