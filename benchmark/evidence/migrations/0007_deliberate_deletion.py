from django.db import migrations

FUNCTION = """
CREATE OR REPLACE FUNCTION evidence_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    {}
    RAISE EXCEPTION 'rows of % are immutable', TG_TABLE_NAME USING ERRCODE = 'integrity_constraint_violation';
END $$;
"""
# `wrb delete` sets this for its own transaction. What is published stays beyond its reach.
UNLESS_DELETING = """
    IF TG_OP = 'DELETE' AND current_setting('wrb.deleting', true) = 'on'
        AND TG_TABLE_NAME IN ('evidence_storedobject', 'runs_ledgerentry', 'runs_result') THEN
        RETURN NULL;
    END IF;
"""


class Migration(migrations.Migration):
    dependencies = [("evidence", "0006_sources_by_name")]
    operations = [migrations.RunSQL([FUNCTION.format(UNLESS_DELETING)], [FUNCTION.format("")])]
