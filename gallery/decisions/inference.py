"""Release 0.1.0 kept no ledger. What it decided after one of its backups is found by comparing that with the site."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model

from gallery.decisions.ledger import DELETED, MERGED_INTO, MOVED_TO, record_decisions, record_values
from gallery.decisions.tracking import TRACKED_MODELS, read_rows_by_subject
from gallery.models import AuditEntry, Erasure, Person, Photo, PrivacyDecision, SiteSettings

# The ledger's attribute for the revision of the last 0.1.0 backup that was restored. The site never held what a
# backup with a higher revision adds, so it cannot have deleted that.
RESTORED_REVISION = "restored_revision"


def infer_decisions(backup_alias: str) -> None:
    """Records the differences as decisions, provided that the backup is an earlier state of this very site."""
    for site_subject, backup_site in read_rows_by_subject(SiteSettings.objects.using(backup_alias), "revision").items():
        if _is_earlier_state(backup_alias, backup_site["revision"]):
            _infer_merges(backup_alias)
            _infer_moves(backup_alias)
            for model, tracked in TRACKED_MODELS.items():
                _infer_deletions(model, backup_alias)
                record_values(tracked.get_all_rows())
        PrivacyDecision.objects.using(backup_alias).create(
            subject=site_subject, attribute=RESTORED_REVISION, value=backup_site["revision"]
        )


def _is_earlier_state(backup_alias: str, backup_revision: int) -> bool:
    restored = PrivacyDecision.objects.filter(attribute=RESTORED_REVISION).first()
    if backup_revision > (restored.value if restored else SiteSettings.load().revision):
        return False
    # The audit log only grows, and its timestamps tell one site from another.
    backup_log, log = (set(AuditEntry.objects.using(alias).values_list("pk", "time")) for alias in (backup_alias, None))
    shares_account = len(_find_missing_rows(User, backup_alias)) < User.objects.using(backup_alias).count()
    if not (backup_log <= log and (backup_log or shares_account)):
        return False
    # Without a record of their erasure, missing people were dropped when 0.1.0 restored an older backup.
    erased_ids = set(Erasure.objects.filter(revision__gt=backup_revision).values_list("person_id", flat=True))
    return bool(restored) or all(row["pk"] in erased_ids for row in _find_missing_rows(Person, backup_alias).values())


def _infer_merges(backup_alias: str) -> None:
    subjects_by_id = _read_person_subjects(backup_alias) | _read_person_subjects(None)
    merges = dict(AuditEntry.objects.filter(action__startswith="Merged #").values_list("action", "person_number"))
    for subject, row in _find_missing_rows(Person, backup_alias).items():
        if target_subject := subjects_by_id.get(merges.get(f"Merged #{row['pk']} into") or 0):
            record_decisions({subject: {MERGED_INTO: target_subject}})


def _infer_moves(backup_alias: str) -> None:
    subjects_by_id = _read_person_subjects(None)
    backup_photos = read_rows_by_subject(Photo.objects.using(backup_alias), "person_id")
    record_decisions(
        {
            subject: {MOVED_TO: subjects_by_id[row["person_id"]]}
            for subject, row in read_rows_by_subject(Photo.objects.all(), "person_id").items()
            if backup_photos.get(subject, row)["person_id"] != row["person_id"]
        }
    )


def _infer_deletions(model: type[Model], backup_alias: str) -> None:
    merged = set(PrivacyDecision.objects.filter(attribute=MERGED_INTO).values_list("subject", flat=True))
    record_decisions({subject: {DELETED: True} for subject in _find_missing_rows(model, backup_alias).keys() - merged})


def _find_missing_rows(model: type[Model], backup_alias: str) -> dict[str, dict[str, Any]]:
    """The backup's rows that the site lacks, by subject."""
    tracked = TRACKED_MODELS[model]
    site_rows, backup_rows = (read_rows_by_subject(tracked.get_all_rows(alias)) for alias in (None, backup_alias))
    return {subject: row for subject, row in backup_rows.items() if subject not in site_rows}


def _read_person_subjects(database_alias: str | None) -> dict[int, str]:
    return {row["pk"]: subject for subject, row in read_rows_by_subject(Person.objects.using(database_alias)).items()}
