from django.db import migrations

TRIGGERS = {
    "tasks_protocolversion": "UPDATE OR DELETE OR TRUNCATE",
    "tasks_storedtask": "UPDATE",
    "tasks_family": "UPDATE OF split",
}


class Migration(migrations.Migration):
    dependencies = [("tasks", "0001_initial"), ("evidence", "0002_immutable_objects")]
    operations = [
        migrations.RunSQL(
            f"CREATE TRIGGER immutable BEFORE {changes} ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change()",
            f"DROP TRIGGER immutable ON {table}",
        )
        for table, changes in TRIGGERS.items()
    ]
