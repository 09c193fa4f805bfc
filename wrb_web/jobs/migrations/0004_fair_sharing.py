from django.db import migrations, models

# These titles named the run's task set, which is hidden from a team that was submitted to it.
RETITLE = "UPDATE jobs_job SET title = 'Finish a run' WHERE kind = 'runs.give_up'"


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_holder")]
    operations = [
        migrations.AddField(
            "job",
            "background",
            models.BooleanField(db_default=False, default=False, help_text="It yields to anybody's other jobs."),
        ),
        migrations.AddIndex("job", models.Index(fields=["owner", "started_at"], name="starts_by_owner")),
        migrations.RunSQL(RETITLE, migrations.RunSQL.noop),
    ]
