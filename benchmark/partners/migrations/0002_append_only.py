from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("partners", "0001_initial"), ("tasks", "0002_immutable")]
    operations = [
        migrations.RunSQL(
            "CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON partners_access "
            "FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change()",
            "DROP TRIGGER append_only ON partners_access",
        )
    ]
