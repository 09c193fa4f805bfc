from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("experiments", "0001_initial"), ("evidence", "0002_immutable_objects")]
    operations = [
        migrations.RunSQL(
            "CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON experiments_registration "
            "FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change()",
            "DROP TRIGGER immutable ON experiments_registration",
        )
    ]
