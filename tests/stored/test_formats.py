"""The keys of stored structures, and their upgrade from what release 0.1.0 stored.

If a test of keys fails, stored data would become unreadable: restore the key, or raise the format version and migrate.
"""

import io
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from gallery.decisions.tracking import TRACKED_MODELS
from recognition.evaluation.holdout import HoldoutReport
from recognition.reference import MODEL_PATH, load_reference
from recognition.reference.npz_format import MODEL_FORMAT
from recognition.vision.descriptors.onnx import OnnxDescriptor
from recognition.vision.descriptors.whitening import WhiteningTransform
from tests.stored.recordings import query_file
from tests.support.processes import SiteEnvironment

DAMAGED_TRANSFORM_ID = 1
PRINT_TRAINING_SET_DIGEST = """
from recognition.runtime import get_runtime
from recognition.training.training_set import build_training_set
store = get_runtime().model_store
print(build_training_set(store, store.get_active_spec(), lambda fraction: None).digest)
"""


@pytest.fixture(scope="module")
def upgraded_site(recording, tmp_path_factory):
    """The recorded site after migration. It also had a damaged transform, and a name that 0.1.0 folded differently."""
    with SiteEnvironment(tmp_path_factory.mktemp("upgraded")) as site:
        site.data_directory.mkdir()
        with closing(sqlite3.connect(shutil.copy(recording.database, site.data_directory))) as database:
            database.executescript(f"""
                UPDATE training_fit SET space = substr(space, 1, 5000) WHERE id = {DAMAGED_TRANSFORM_ID};
                UPDATE gallery_person SET name = 'Søren', folded_name = 'søren' WHERE name = 'Pat';
            """)
        site.run("migrate")
        yield site


@pytest.fixture
def query_upgraded(upgraded_site):
    return lambda statement: query_file(upgraded_site.data_directory / "facesite.sqlite3", statement)


def load_arrays(data):
    return dict(np.load(io.BytesIO(data)))


def test_upgrade_keeps_whitening_transforms_and_skips_damaged_one(recording, query_upgraded):
    originals = query_file(recording.database, "SELECT id, digest, space FROM training_fit ORDER BY id")
    upgraded = query_upgraded("SELECT id, digest, whitening_npz FROM training_audiencetransform ORDER BY id")
    assert [row[:2] for row in upgraded] == [row[:2] for row in originals]
    assert upgraded[0][::2] == [DAMAGED_TRANSFORM_ID, originals[0][2][:5000]]
    for (*_, original), (*_, data) in zip(originals[1:], upgraded[1:], strict=True):
        expected, whitening = load_arrays(original), WhiteningTransform.from_bytes(data)
        assert np.array_equal(whitening.directions, expected[".directions"])
        assert np.array_equal(whitening.attenuation, expected[".damping"])
        assert np.array_equal(whitening.centroid, expected[".centre"])
        assert (whitening.person_count, whitening.threshold_offset) == (expected[".people"], expected[".caution"])
        assert load_arrays(whitening.to_bytes()).keys() == load_arrays(data).keys()


def test_upgrade_keeps_onnx_model_and_its_checksum(recording, query_upgraded):
    [[original_checksum, original]] = query_file(recording.database, "SELECT checksum, packed FROM training_embedding")
    [[checksum, data]] = query_upgraded("SELECT checksum, descriptor_npz FROM training_onnxmodel")
    expected, descriptor = load_arrays(original), OnnxDescriptor.from_bytes(data)
    assert (checksum, descriptor.fingerprint) == (original_checksum, expected[".fingerprint"])
    assert (descriptor.onnx, descriptor.embedding_size) == (expected[".onnx"].tobytes(), 256)
    assert descriptor.calibration.impostor_mean == expected[".calibration.centre"]
    assert descriptor.calibration.impostor_std == expected[".calibration.spread"]
    assert load_arrays(descriptor.to_bytes()).keys() == load_arrays(data).keys()


def test_upgrade_keeps_reports(recording, query_upgraded):
    originals = query_file(recording.database, "SELECT report FROM training_version ORDER BY id")
    upgraded = query_upgraded("SELECT report FROM training_modelversion ORDER BY id")
    for [original], [stored] in zip(originals, upgraded, strict=True):
        expected, report = json.loads(original), HoldoutReport.from_json(json.loads(stored))
        assert (report.tpir, report.fpir) == (expected["named"], expected["strangers_named"])
        assert (report.score_threshold, report.confused_pairs) == (expected["threshold"], expected["confused"])
        assert (report.genuine_histogram, report.impostor_histogram) == (
            expected["own_scores"],
            expected["other_scores"],
        )
        assert report.counts["photos"]["tpir"] == [round(expected["named"] * expected["probes"]), expected["probes"]]
        assert report.as_json() == json.loads(stored)


def test_upgrade_normalises_names_again(query_upgraded):
    assert query_upgraded("SELECT normalised_name FROM gallery_person WHERE name = 'Søren'") == [["soren"]]


def test_upgrade_keeps_training_set_digest(recording, upgraded_site):
    [[expected]] = query_file(recording.database, "SELECT digest FROM training_version ORDER BY id DESC LIMIT 1")
    assert upgraded_site.run_python(PRINT_TRAINING_SET_DIGEST) == expected


def test_other_format_version_is_rejected():
    arrays = load_arrays(WhiteningTransform.build_identity(4).to_bytes())
    np.savez(buffer := io.BytesIO(), **arrays | {"format_version": 3})
    with pytest.raises(ValueError, match="format version 3"):
        WhiteningTransform.from_bytes(buffer.getvalue())
    with pytest.raises(ValueError, match="format version 3"):
        HoldoutReport.from_json({"format_version": 3})


def test_ledger_keys_are_stable():
    """The ledger stores field names, and digests of table names."""
    assert {model._meta.db_table: set(tracked.resolvers) for model, tracked in TRACKED_MODELS.items()} == {
        "api_apikey": set(),
        "auth_user": {"password", "is_staff", "is_active"},
        "facesite_invitation": {"used"},
        "gallery_person": {"visibility", "approved", "origin", "review_reason"},
        "gallery_photo": set(),
        "gallery_site": {"stranger_rate", "require_approval", "signup_mode", "visitors_may_watch", "learn_strangers"},
    }


def test_shipped_model_survives_serialisation():
    shipped = {key.removeprefix("."): array for key, array in load_arrays(MODEL_PATH.read_bytes()).items()}
    arrays = load_arrays(MODEL_FORMAT.serialise(load_reference(), half_precision=True))
    assert arrays.keys() == shipped.keys() | {"format_version"}
    assert all(np.array_equal(arrays[key], array) for key, array in shipped.items())
