from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import QuerySet

from gallery.names import normalise_search_text


def refold_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    people: QuerySet = apps.get_model("gallery.Person").objects.using(schema_editor.connection.alias)
    for pk, name, folded_name in list(people.values_list("pk", "name", "folded_name")):
        if normalise_search_text(name) != folded_name:
            people.filter(pk=pk).update(folded_name=normalise_search_text(name))


class Migration(migrations.Migration):
    dependencies = [
        ("gallery", "0003_review_reason_codes"),
    ]

    operations = [
        migrations.RunPython(refold_names),
    ]
