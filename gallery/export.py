"""Everything the site holds about one person, as a ZIP file."""

import io
import zipfile

import orjson

from gallery.models import AuditEntry, Person


def export_person(person: Person) -> bytes:
    photos = list(person.photos.order_by("created"))
    account = person.user
    details = {
        "name": person.name,
        "visibility": person.visibility,
        "approved": person.approved,
        "created": person.created,
        "consent": {"text": person.consent_text, "given": person.consented_at},
        "account": account and {"username": account.username, "last_login": account.last_login},
        "photos": [
            {
                "file": f"photos/{p.pk}.jpg",
                "added": p.created,
                "sitting": p.capture_session_id,
                "landmarks": p.landmarks,
            }
            for p in photos
        ],
        "admin_actions": list(AuditEntry.objects.filter(person=person).order_by("pk").values("time", "action")),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("me.json", orjson.dumps(details, option=orjson.OPT_INDENT_2))
        for photo in photos:
            archive.writestr(f"photos/{photo.pk}.jpg", bytes(photo.jpeg))
    return buffer.getvalue()
