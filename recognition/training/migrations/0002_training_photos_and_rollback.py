import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def list_training_photos(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Unless photos were withdrawn from a version, its people still have all that it was fitted to."""
    versions, training_photos, photos = (
        apps.get_model(label).objects.using(schema_editor.connection.alias)
        for label in ("training.Version", "training.TrainingPhotos", "gallery.Photo")
    )
    owners = dict(photos.values_list("pk", "person_id"))
    for version_id, people in list(versions.filter(photos_withdrawn=False).values_list("pk", "people")):
        person_ids = set(people)
        photo_ids = b"".join(photo_id.bytes for photo_id, owner_id in owners.items() if owner_id in person_ids)
        training_photos.create(version_id=version_id, photo_ids=photo_ids)


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrainingPhotos",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="training_photos",
                        serialize=False,
                        to="training.version",
                    ),
                ),
                ("photo_ids", models.BinaryField()),
            ],
        ),
        migrations.RunPython(list_training_photos),
        migrations.RemoveField(
            model_name="version",
            name="photos_withdrawn",
        ),
        migrations.AddField(
            model_name="serving",
            name="rollback_digest",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
    ]
