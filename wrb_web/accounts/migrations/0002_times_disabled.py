from django.db import migrations, models

END_ACCESS_OF_THE_DISABLED = [
    "UPDATE accounts_apitoken SET revoked_at = now()"
    " WHERE revoked_at IS NULL AND user_id IN (SELECT id FROM accounts_user WHERE NOT is_active)",
    "UPDATE accounts_user SET times_disabled = 1 WHERE NOT is_active",
]


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [
        migrations.AddField(
            "user", "times_disabled", models.PositiveIntegerField(db_default=0, default=0, editable=False)
        ),
        migrations.RunSQL(END_ACCESS_OF_THE_DISABLED, migrations.RunSQL.noop),
    ]
