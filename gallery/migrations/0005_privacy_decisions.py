import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gallery", "0004_refold_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="PrivacyDecision",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "subject", "attribute", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("subject", models.CharField(max_length=64)),
                ("attribute", models.CharField(max_length=100)),
                ("value", models.JSONField()),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="photo",
            name="file_digest",
            field=models.CharField(blank=True, max_length=64, null=True),
        ),
    ]
