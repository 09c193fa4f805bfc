"""A withdrawn label gives up its seat's number, and items that earlier withdrawals closed are opened again."""

from django.db import migrations

TRIGGERS = """
DROP TRIGGER guard ON gold_seat;
CREATE FUNCTION gold_retires_seat(was gold_seat, now gold_seat) RETURNS boolean LANGUAGE sql AS $$
  SELECT was.number < 1000 AND now.number >= 1000
    AND to_jsonb(was) - 'number' = to_jsonb(now) - 'number'
    AND EXISTS (SELECT FROM gold_rater WHERE id = was.rater_id AND labels_withdrawn)
$$;
CREATE TRIGGER guard BEFORE INSERT OR DELETE ON gold_seat FOR EACH ROW EXECUTE FUNCTION gold_guard_seat();
CREATE TRIGGER guard_change BEFORE UPDATE ON gold_seat
  FOR EACH ROW WHEN (NEW.number < 1000 OR NOT gold_retires_seat(OLD, NEW)) EXECUTE FUNCTION gold_guard_seat();
"""
RELEASED_TRIGGER = """
DROP TRIGGER guard_change ON gold_seat;
DROP TRIGGER guard ON gold_seat;
DROP FUNCTION gold_retires_seat;
CREATE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE ON gold_seat
  FOR EACH ROW EXECUTE FUNCTION gold_guard_seat();
"""


def reopen(apps, schema_editor):
    for item in apps.get_model("gold", "Item").objects.filter(state="withdrawn"):
        withdrawn = list(item.seats.filter(rater__labels_withdrawn=True).order_by("-number"))
        paired = not any(seat.number in (1, 2) for seat in withdrawn)
        for count, seat in enumerate(withdrawn):
            item.seats.filter(pk=seat.pk).update(number=1000 + count)
            if seat.number or paired:
                item.seats.create(campaign_id=item.campaign_id, number=seat.number, pressing=True)
        item.state = "disputed" if paired else "open"
        item.save(update_fields=["state"])


class Migration(migrations.Migration):
    dependencies = [("gold", "0003_languages")]
    operations = [
        migrations.RunSQL(TRIGGERS, RELEASED_TRIGGER),
        migrations.RunPython(reopen, migrations.RunPython.noop),
    ]
