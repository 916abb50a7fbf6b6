"""Upgrades whitening transforms, ONNX descriptors and reports from format version 1, whose keys were field names."""

import io
from contextlib import suppress
from typing import Any

import numpy as np
from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

WHITENING_KEYS = {
    ".directions": "directions",
    ".damping": "attenuation",
    ".centre": "centroid",
    ".people": "person_count",
    ".caution": "threshold_offset",
}
ONNX_KEYS = {
    ".fingerprint": "fingerprint",
    ".calibration.centre": "calibration.impostor_mean",
    ".calibration.spread": "calibration.impostor_std",
    ".calibration.first_relief": "calibration.base_mean_shift",
    ".calibration.relief_per_doubling": "calibration.mean_shift_per_doubling",
    ".onnx": "onnx",
    ".length": "output_size",
}
METRIC_KEYS = {"named": "tpir", "misnamed": "misidentification_rate", "strangers_named": "fpir"}
REPORT_KEYS = {
    **METRIC_KEYS,
    "people": "person_count",
    "probes": "probe_count",
    "own_scores": "genuine_histogram",
    "other_scores": "impostor_histogram",
    "threshold": "score_threshold",
    "confused": "confused_pairs",
}


def upgrade_archives(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An ONNX model keeps its checksum, on which the digests of its versions depend."""
    for label, field, keys in (
        ("training.AudienceTransform", "whitening_npz", WHITENING_KEYS),
        ("training.OnnxModel", "descriptor_npz", ONNX_KEYS),
    ):
        rows = apps.get_model(label).objects.using(schema_editor.connection.alias)
        for pk in list(rows.values_list("pk", flat=True)):
            if upgraded := upgrade_archive(rows.values_list(field, flat=True).get(pk=pk), keys):
                rows.filter(pk=pk).update(**{field: upgraded})


def upgrade_archive(data: bytes, keys: dict[str, str]) -> bytes | None:
    """None for a damaged archive. It stays as it is, and is reported when the site loads it."""
    with suppress(Exception), np.load(io.BytesIO(data), allow_pickle=False) as archive:
        arrays = {new_key: archive[old_key] for old_key, new_key in keys.items()}
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays, format_version=2)
        return buffer.getvalue()
    return None


def upgrade_reports(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    versions, comparisons = (
        apps.get_model(label).objects.using(schema_editor.connection.alias)
        for label in ("training.ModelVersion", "training.DescriptorComparison")
    )
    for pk, report in list(versions.values_list("pk", "report")):
        counts = upgrade_counts(report.get("counts") or recover_counts(report))
        versions.filter(pk=pk).update(report=rename_keys(report, REPORT_KEYS) | {"counts": counts, "format_version": 2})
    for pk, counts in list(comparisons.filter(counts__isnull=False).values_list("pk", "counts")):
        comparisons.filter(pk=pk).update(counts=upgrade_counts(counts))


def recover_counts(report: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 stored only rates over all probes."""
    probe_count = report["probes"]
    photos = {
        key: [0, 0] if report[key] is None else [round(report[key] * probe_count), probe_count] for key in METRIC_KEYS
    }
    return {"photos": photos, "people": {}}


def upgrade_counts(counts: dict[str, Any]) -> dict[str, Any]:
    return {unit: rename_keys(proportions, METRIC_KEYS) for unit, proportions in counts.items()}


def rename_keys(values: dict[str, Any], keys: dict[str, str]) -> dict[str, Any]:
    return {keys.get(key, key): value for key, value in values.items()}


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0004_standard_names"),
    ]

    operations = [
        migrations.RunPython(upgrade_archives),
        migrations.RunPython(upgrade_reports),
    ]
