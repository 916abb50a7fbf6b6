"""Writes privacy decisions to the ledger, and reads them back. Call these in the transaction of the change."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from itertools import batched
from typing import Any

from django.db.models import Model, QuerySet
from django.db.models.signals import post_save, pre_delete
from django.utils import timezone

from gallery.decisions.tracking import TRACKED_MODELS, TrackedModel, get_subject, read_rows_by_subject
from gallery.models import PrivacyDecision

# Attributes other than field names. They are stored.
DELETED = "deleted"  # true
MERGED_INTO = "merged_into"  # the subject that took the row's place
MOVED_TO = "moved_to"  # the subject of a photo's new owner

BATCH_SIZE = 500  # values in one query, well below SQLite's limit on parameters

type Decisions = Mapping[str, Mapping[str, Any]]  # values by subject, then by attribute


def track_model(tracked: TrackedModel, *, use_signals: bool = True) -> None:
    """Makes the model's deletions and restrictions outlast a restore.

    Signals report `save()` and `delete()`. After `QuerySet.update()`, call `record_values`.
    """
    TRACKED_MODELS[tracked.model] = tracked
    if use_signals:
        post_save.connect(_record_save, sender=tracked.model)
        pre_delete.connect(_record_delete, sender=tracked.model)


def record_values(rows: QuerySet) -> None:
    field_names = TRACKED_MODELS[rows.model].resolvers
    rows_by_subject = read_rows_by_subject(rows, *field_names)
    record_decisions({subject: {name: row[name] for name in field_names} for subject, row in rows_by_subject.items()})


def record_deletions(rows: QuerySet) -> None:
    """Call this before deleting `rows`. It also discards their recorded values, such as a password hash."""
    subjects = read_rows_by_subject(rows)
    for batch in batched(subjects, BATCH_SIZE, strict=False):
        PrivacyDecision.objects.filter(subject__in=batch).delete()
    record_decisions({subject: {DELETED: True} for subject in subjects})


def record_move(photos: QuerySet, target: Model) -> None:
    target_subject = get_subject(target)
    record_decisions({subject: {MOVED_TO: target_subject} for subject in read_rows_by_subject(photos)})


def record_merge(source: Model, target: Model) -> None:
    """Call this before deleting `source`. Its own restrictions are superseded by those of `target`."""
    source_subject = get_subject(source)
    PrivacyDecision.objects.filter(subject=source_subject).delete()
    record_decisions({source_subject: {MERGED_INTO: get_subject(target)}})


def record_decisions(decisions: Decisions) -> None:
    """Stores the values that differ from the recorded ones, with the current time."""
    stored = {entry.pk: entry for entry in _read_entries(decisions)}
    now, changed_entries = timezone.now(), []
    for subject, values in decisions.items():
        for attribute, value in values.items():
            previous = stored.get((subject, attribute))
            if previous is None or previous.value != value:
                # Later than the decision that it replaces, even if the clock has been set back.
                time = max(now, previous.time + timedelta.resolution) if previous else now
                changed_entries.append(PrivacyDecision(subject=subject, attribute=attribute, value=value, time=time))
    _write_entries(changed_entries)


def merge_entries(entries: Iterable[PrivacyDecision]) -> None:
    """Adds another ledger's entries. Where both ledgers have one, the later is kept."""
    times = {entry.pk: entry.time for entry in PrivacyDecision.objects.all()}
    _write_entries([entry for entry in entries if entry.pk not in times or entry.time > times[entry.pk]])


def load_decisions() -> Decisions:
    decisions: dict[str, dict[str, Any]] = defaultdict(dict)
    for subject, attribute, value in PrivacyDecision.objects.values_list("subject", "attribute", "value"):
        decisions[subject][attribute] = value
    return dict(decisions)


def _read_entries(subjects: Collection[str]) -> Iterable[PrivacyDecision]:
    for batch in batched(subjects, BATCH_SIZE, strict=False):
        yield from PrivacyDecision.objects.filter(subject__in=batch)


def _write_entries(entries: list[PrivacyDecision]) -> None:
    PrivacyDecision.objects.bulk_create(
        entries,
        batch_size=BATCH_SIZE,
        update_conflicts=True,
        unique_fields=["subject", "attribute"],
        update_fields=["value", "time"],
    )


def _record_save(
    sender: type[Model], instance: Model, created: bool, update_fields: Collection[str] | None, **kwargs: Any
) -> None:
    field_names = TRACKED_MODELS[sender].resolvers.keys()
    if not created and (update_fields is None or not field_names.isdisjoint(update_fields)):
        record_values(sender._base_manager.filter(pk=instance.pk))


def _record_delete(sender: type[Model], instance: Model, **kwargs: Any) -> None:
    record_deletions(sender._base_manager.filter(pk=instance.pk))
