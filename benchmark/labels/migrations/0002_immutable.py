from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("labels", "0001_initial"), ("evidence", "0002_immutable_objects")]
    operations = [
        migrations.RunSQL(
            "CREATE TRIGGER immutable BEFORE UPDATE ON labels_label "
            "FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change()",
            "DROP TRIGGER immutable ON labels_label",
        )
    ]
