from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial"), ("tasks", "0002_immutable")]
    operations = [
        migrations.RunSQL(
            f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change()",
            f"DROP TRIGGER append_only ON {table}",
        )
        for table in ("runs_ledgerentry", "runs_result")
    ]
