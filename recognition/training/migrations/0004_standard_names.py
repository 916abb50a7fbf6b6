from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0003_comparison_counts"),
    ]

    operations = [
        migrations.RenameModel("Vector", "PhotoEmbedding"),
        migrations.RenameModel("Embedding", "OnnxModel"),
        migrations.RenameModel("Version", "ModelVersion"),
        migrations.RenameModel("Fit", "AudienceTransform"),
        migrations.RenameModel("Serving", "ActiveModel"),
        migrations.RenameModel("Comparison", "DescriptorComparison"),
        migrations.RenameField("onnxmodel", "packed", "descriptor_npz"),
        migrations.RenameField("modelversion", "embedding", "onnx_model"),
        migrations.RenameField("modelversion", "people_count", "person_count"),
        migrations.RenameField("modelversion", "seconds", "duration_seconds"),
        migrations.RenameField("modelversion", "worse", "is_worse"),
        migrations.RenameField("modelversion", "damaged", "is_damaged"),
        migrations.RenameField("modelversion", "people", "person_ids"),
        migrations.RenameField("audiencetransform", "people", "person_ids"),
        migrations.RenameField("audiencetransform", "space", "whitening_npz"),
        migrations.RenameField("activemodel", "embedding", "onnx_model"),
        migrations.RenameField("descriptorcomparison", "people", "person_count"),
        migrations.RenameField("descriptorcomparison", "named", "tpir"),
        migrations.RenameField("descriptorcomparison", "misnamed", "misidentification_rate"),
        migrations.RenameField("descriptorcomparison", "strangers_named", "fpir"),
        migrations.AlterField(
            "photoembedding",
            "photo",
            models.ForeignKey("gallery.photo", models.CASCADE, related_name="embeddings", db_index=False),
        ),
        migrations.AlterField(
            "audiencetransform",
            "version",
            models.ForeignKey("training.modelversion", models.CASCADE, related_name="transforms"),
        ),
    ]
