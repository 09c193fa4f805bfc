from django.db import migrations


def install_pgmq(apps, schema_editor):
    """PGMQ as plain SQL, which needs no server extension. It cannot be installed twice."""
    from pgmq.install import get_embedded_install_sql

    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'pgmq'")
        if not cursor.fetchone():
            cursor.execute(get_embedded_install_sql())


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]
    operations = [migrations.RunPython(install_pgmq, migrations.RunPython.noop)]
