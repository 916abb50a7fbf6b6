"""Applies the ledger to rows that were restored from a backup."""

from collections import defaultdict
from contextlib import suppress
from itertools import batched
from typing import Any

from django.contrib.auth.models import User

from gallery.audit import record_audit_entry
from gallery.decisions.ledger import (
    BATCH_SIZE,
    DELETED,
    MERGED_INTO,
    MOVED_TO,
    Decisions,
    load_decisions,
    merge_entries,
)
from gallery.decisions.tracking import TRACKED_MODELS, TrackedModel, read_rows_by_subject
from gallery.errors import OperationRejectedError
from gallery.models import Person, Photo, PrivacyDecision, ReviewReason, SiteSettings
from gallery.people import merge_records


def read_site_entries(backup_alias: str) -> list[PrivacyDecision]:
    """The ledger's entries, to be read before the backup replaces the site."""
    entries = list(PrivacyDecision.objects.all())
    backup_subjects = _read_people_and_accounts(backup_alias)
    known_subjects = _read_people_and_accounts(None) | {entry.subject for entry in entries}
    if backup_subjects and backup_subjects.isdisjoint(known_subjects):
        # It is another site's backup. The settings are the one row that has the same subject on every site.
        settings_subjects = read_rows_by_subject(SiteSettings.objects.all())
        return [entry for entry in entries if entry.subject not in settings_subjects]
    return entries


def _read_people_and_accounts(database_alias: str | None) -> set[str]:
    return {
        subject for model in (Person, User) for subject in read_rows_by_subject(model.objects.using(database_alias))
    }


def enforce_decisions(site_entries: list[PrivacyDecision]) -> int:
    """Adds `site_entries` to the restored ledger. Returns how many decisions the restored rows did not reflect."""
    merge_entries(site_entries)
    decisions, restored_visibilities = load_decisions(), dict(Person.objects.values_list("pk", "visibility"))
    # Moves come first, or a photo would be erased with its previous owner.
    change_count = _repeat_moves(decisions)
    for tracked in TRACKED_MODELS.values():
        change_count += _restrict_rows(tracked, decisions)
    Photo.objects.filter(person__review_reason=ReviewReason.ERASED_FACE).update(
        is_quarantined=True, review_reason=ReviewReason.ERASED_FACE
    )
    change_count += _repeat_merges(decisions)
    for person in Person.objects.all():
        if person.visibility != restored_visibilities[person.pk]:
            # The restore has replaced the audit log, by which `import_people --public` knows whom to leave hidden.
            record_audit_entry(None, "Reapplied the later visibility of", person)
    return change_count


def _restrict_rows(tracked: TrackedModel, decisions: Decisions) -> int:
    rows, deleted_ids, change_count = tracked.get_all_rows(), [], 0
    for subject, row in read_rows_by_subject(rows, *tracked.resolvers).items():
        # What was decided about a person after a merge covers each record that went into it.
        chain = [decisions.get(each, {}) for each in _follow_merges(subject, decisions)]
        if any(DELETED in recorded for recorded in chain):
            deleted_ids.append(row["pk"])
        elif changes := _resolve_changes(tracked, row, chain):
            rows.filter(pk=row["pk"]).update(**changes)
            change_count += len(changes)
    for batch in batched(deleted_ids, BATCH_SIZE, strict=False):
        tracked.delete_rows(rows.filter(pk__in=batch))
    return change_count + len(deleted_ids)


def _resolve_changes(tracked: TrackedModel, row: dict[str, Any], chain: list[Any]) -> dict[str, Any]:
    resolved = dict(row)
    for recorded in chain:
        for name in tracked.resolvers.keys() & recorded.keys():
            resolved[name] = tracked.resolvers[name](resolved[name], recorded[name])
    return {name: value for name, value in resolved.items() if value != row[name]}


def _repeat_moves(decisions: Decisions) -> int:
    groups, change_count = _group_merged_people(decisions), 0
    for subject, row in read_rows_by_subject(Photo.objects.all(), "person_id").items():
        if not (owner_subject := decisions.get(subject, {}).get(MOVED_TO)):
            continue
        owner_ids = groups.get(_follow_merges(owner_subject, decisions)[-1])
        photo = Photo.objects.filter(pk=row["pk"])
        if not owner_ids:  # its owner joined after the backup, so it must not name the previous one meanwhile
            change_count += photo.filter(is_quarantined=False).update(
                is_quarantined=True, review_reason=ReviewReason.INCONSISTENT
            )
        elif row["person_id"] not in owner_ids:
            change_count += photo.update(person=owner_ids[0])
    return change_count


def _repeat_merges(decisions: Decisions) -> int:
    change_count = 0
    for target_id, *source_ids in _group_merged_people(decisions).values():
        for source_id in source_ids:
            with suppress(OperationRejectedError):  # both records then stay, and each has the restrictions already
                merge_records(Person.objects.get(pk=source_id), Person.objects.get(pk=target_id))
                change_count += 1
    return change_count


def _group_merged_people(decisions: Decisions) -> dict[str, list[int]]:
    """Person ids by the subject that they were finally merged into, the nearest to that subject first."""
    people = read_rows_by_subject(Person.objects.order_by("pk"))
    chains = sorted((_follow_merges(subject, decisions) for subject in people), key=len)
    groups = defaultdict(list)
    for chain in chains:
        groups[chain[-1]].append(people[chain[0]]["pk"])
    return groups


def _follow_merges(subject: str, decisions: Decisions) -> list[str]:
    """`subject` and its successors. The ledgers of two copies of one site can form a cycle."""
    chain = [subject]
    while (successor := decisions.get(chain[-1], {}).get(MERGED_INTO)) and successor not in chain:
        chain.append(successor)
    return chain
