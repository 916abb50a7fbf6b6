from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CHOICES = [
    ("lookalike", "Lookalike"),
    ("unverified", "Unverified"),
    ("inconsistent", "Inconsistent"),
    ("outlier", "Outlier"),
    ("erased_face", "Erased Face"),
]
CODES_BY_SENTENCE = {
    "Looks like someone else in the gallery.": "lookalike",
    "Added after approval, and not matched with any approved photo.": "unverified",
    "Unlike this person’s other photos.": "outlier",
}


def replace_sentences(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for model_name in ("Person", "Photo"):
        rows = apps.get_model("gallery", model_name).objects.using(schema_editor.connection.alias)
        for sentence, code in CODES_BY_SENTENCE.items():
            rows.filter(flag=sentence).update(flag=code)


class Migration(migrations.Migration):
    dependencies = [
        ("gallery", "0002_photo_unseen"),
    ]

    operations = [
        migrations.AlterField(model_name="person", name="flag", field=models.TextField(blank=True, choices=CHOICES)),
        migrations.AlterField(model_name="photo", name="flag", field=models.TextField(blank=True, choices=CHOICES)),
        migrations.RunPython(replace_sentences),
    ]
