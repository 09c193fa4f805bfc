from django.db import migrations

FORWARD = """
CREATE FUNCTION gold_guard_seat() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP <> 'INSERT' THEN
    IF TG_OP = 'DELETE' OR OLD.sealed_at IS NOT NULL THEN
      RAISE integrity_constraint_violation USING MESSAGE = 'a sealed label changes only by an amendment';
    END IF;
    IF (NEW.item_id, NEW.number) <> (OLD.item_id, OLD.number) OR NEW.rater_id <> OLD.rater_id THEN
      RAISE integrity_constraint_violation USING MESSAGE = 'this seat is taken';
    END IF;
  ELSIF NEW.number > (SELECT raters FROM gold_item WHERE id = NEW.item_id) THEN
    RAISE integrity_constraint_violation USING MESSAGE = 'the item has no such seat';
  ELSIF NEW.number = 0 AND 2 > (
    SELECT count(*) FROM gold_seat WHERE item_id = NEW.item_id AND number IN (1, 2) AND sealed_at IS NOT NULL
  ) THEN
    RAISE integrity_constraint_violation USING MESSAGE = 'arbitration waits for both seals';
  END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE ON gold_seat
  FOR EACH ROW EXECUTE FUNCTION gold_guard_seat();
CREATE TRIGGER kept BEFORE TRUNCATE ON gold_seat FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change();
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON gold_amendment
  FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change();
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON gold_rubricversion
  FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse_change();
"""
BACKWARD = """
DROP TRIGGER immutable ON gold_rubricversion;
DROP TRIGGER immutable ON gold_amendment;
DROP TRIGGER kept ON gold_seat;
DROP FUNCTION gold_guard_seat CASCADE;
"""


class Migration(migrations.Migration):
    dependencies = [("gold", "0001_initial"), ("evidence", "0002_immutable_objects")]
    operations = [migrations.RunSQL(FORWARD, BACKWARD)]
