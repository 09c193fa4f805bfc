from django.db import migrations

TRIGGERS = {
    "leaderboard_version": "UPDATE OR DELETE OR TRUNCATE ON {} FOR EACH STATEMENT",
    # By row, since deleting any run sends a DELETE here that matches nothing.
    "leaderboard_version_runs": "UPDATE OR DELETE ON {} FOR EACH ROW",
    "leaderboard_system": "UPDATE OR DELETE ON {} FOR EACH ROW WHEN (OLD.sealed_at IS NOT NULL)",
    "leaderboard_release": (
        "UPDATE ON {} FOR EACH ROW WHEN (OLD.labels_public_at IS NOT NULL "
        "AND NEW.labels_public_at IS DISTINCT FROM OLD.labels_public_at)"
    ),
}


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial"), ("tasks", "0002_immutable")]
    operations = [
        migrations.RunSQL(
            f"CREATE TRIGGER immutable BEFORE {when.format(table)} EXECUTE FUNCTION evidence_refuse_change()",
            f"DROP TRIGGER immutable ON {table}",
        )
        for table, when in TRIGGERS.items()
    ]
