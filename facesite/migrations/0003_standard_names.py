from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("facesite", "0002_submission_and_reset_nonce"),
    ]

    operations = [
        migrations.RenameField("invitation", "places", "max_uses"),
    ]
