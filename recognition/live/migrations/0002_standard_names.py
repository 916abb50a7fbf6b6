from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("live", "0001_initial"),
    ]

    operations = [
        migrations.RenameModel("Stranger", "UnknownFaceCluster"),
        migrations.RenameModel("StrangerCrop", "UnknownFaceCrop"),
        migrations.RenameField("unknownfacecluster", "visits", "visit_count"),
        migrations.RenameField("unknownfacecrop", "stranger", "cluster"),
        migrations.RenameField("unknownfacecrop", "vector", "embedding"),
    ]
