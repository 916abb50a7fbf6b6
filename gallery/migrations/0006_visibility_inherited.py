from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gallery", "0005_privacy_decisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="person", name="is_visibility_inherited", field=models.BooleanField(default=False)
        ),
    ]
