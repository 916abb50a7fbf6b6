import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PendingScrub",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("person_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("revision", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stranger_rate", models.FloatField(default=0.005)),
                ("require_approval", models.BooleanField(default=True)),
                (
                    "signup_mode",
                    models.CharField(
                        choices=[
                            ("automatic", "Open while the site is on this computer only, otherwise by invitation"),
                            ("open", "Open to everyone who can reach the site"),
                            ("invitation", "By invitation only"),
                        ],
                        default="automatic",
                        max_length=10,
                    ),
                ),
                ("visitors_may_watch", models.BooleanField(default=True)),
                ("learn_strangers", models.BooleanField(default=False)),
                ("revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(db_index=True, max_length=150)),
                ("folded_name", models.TextField(db_index=True, editable=False)),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("public", "Everyone who can open this site"),
                            ("members", "Signed-in members"),
                            ("private", "Only me and the admins"),
                        ],
                        default="private",
                        max_length=10,
                    ),
                ),
                ("approved", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("self", "Signed up"),
                            ("import", "Imported"),
                            ("api", "Added through the API"),
                            ("admin", "Added by an admin"),
                        ],
                        max_length=10,
                    ),
                ),
                ("consent_text", models.TextField(blank=True)),
                ("consented_at", models.DateTimeField(blank=True, null=True)),
                ("flag", models.TextField(blank=True)),
                ("revision", models.BigIntegerField(db_index=True, default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "resembles",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="gallery.person",
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="person",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time", models.DateTimeField(auto_now_add=True)),
                ("by_account", models.BooleanField()),
                ("action", models.CharField(max_length=300)),
                ("person_number", models.BigIntegerField(null=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="gallery.person"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("sitting", models.UUIDField(default=uuid.uuid4)),
                ("landmarks", models.JSONField()),
                ("eye_distance", models.FloatField()),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("flag", models.TextField(blank=True)),
                ("held", models.BooleanField(default=False)),
                ("reviewed", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="photos", to="gallery.person"
                    ),
                ),
                ("jpeg", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("held", True), ("flag__gt", ""), _connector="OR"),
                        fields=["person"],
                        name="photos_to_review",
                    )
                ],
            },
        ),
    ]
