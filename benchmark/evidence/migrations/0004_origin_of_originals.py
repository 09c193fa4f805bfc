from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evidence", "0003_versions_and_restriction")]

    operations = [
        migrations.AddField(
            "original", "origin", models.JSONField(default=dict, help_text="Where it lay, and how it was fetched.")
        ),
        migrations.AddField(
            "original",
            "added_in",
            models.PositiveIntegerField(default=0, help_text="The cube's version that its ingest made."),
        ),
    ]
