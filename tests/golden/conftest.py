import json
from pathlib import Path

import pytest

# Absolute tolerances by JSON key, since kernels round differently on each kind of processor.
TOLERANCES = {"box": 1, "landmarks": 0.3, "eye_distance": 0.1, "score": 0.002, "median_score_threshold": 0.002}
DEFAULT_TOLERANCE = 0.02
RECORDED_DECIMALS = 5


def assert_close(actual, expected, path, tolerance=DEFAULT_TOLERANCE):
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys(), path
        for key, value in expected.items():
            assert_close(actual[key], value, f"{path}.{key}", TOLERANCES.get(key, tolerance))
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_close(actual[index], value, f"{path}[{index}]", tolerance)
    else:
        assert actual == (pytest.approx(expected, abs=tolerance) if type(expected) in (int, float) else expected), path


@pytest.fixture
def check_golden(request):
    """Compares a list of records with the file `name`.jsonl or, with --record-golden, writes that file."""

    def check_records(name, records):
        path = Path(__file__).with_name(f"{name}.jsonl")
        records = json.loads(json.dumps(records), parse_float=lambda text: round(float(text), RECORDED_DECIMALS))
        if request.config.getoption("--record-golden"):
            path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        assert_close(records, [json.loads(line) for line in path.read_text("utf-8").splitlines()], name)

    return check_records
