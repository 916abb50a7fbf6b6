from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rename_ledger_attribute(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    entries = apps.get_model("gallery", "PrivacyDecision").objects.using(schema_editor.connection.alias)
    entries.filter(attribute="flag").update(attribute="review_reason")


class Migration(migrations.Migration):
    dependencies = [
        ("gallery", "0006_visibility_inherited"),
    ]

    operations = [
        migrations.RunPython(rename_ledger_attribute),
        migrations.RemoveIndex("photo", "photos_to_review"),
        migrations.AlterModelTable("site", "gallery_site"),
        migrations.RenameModel("Site", "SiteSettings"),
        migrations.RenameModel("PendingScrub", "PendingVacuum"),
        migrations.RenameField("person", "folded_name", "normalised_name"),
        migrations.RenameField("person", "flag", "review_reason"),
        migrations.RenameField("person", "resembles", "duplicate_candidate"),
        migrations.RenameField("photo", "sitting", "capture_session_id"),
        migrations.RenameField("photo", "flag", "review_reason"),
        migrations.RenameField("photo", "held", "is_quarantined"),
        migrations.RenameField("photo", "reviewed", "is_reviewed"),
        migrations.RenameField("photo", "unseen", "is_auto_approved"),
        migrations.AddIndex(
            "photo",
            models.Index(
                name="photos_to_review",
                fields=["person"],
                condition=models.Q(is_quarantined=True) | models.Q(review_reason__gt=""),
            ),
        ),
    ]
