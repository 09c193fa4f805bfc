from django.db import migrations, models
from django.db.models import F, Q

_TO_FIELDS = """
UPDATE runs_run SET
    live_expert = details @> '{"expert": "live"}',
    open_model = details @> '{"model_class": "open"}',
    frontier = details @> '{"frontier": true}',
    practice = details @> '{"practice": true}',
    spoiled = details @> '{"spoiled": true}',
    experiment = coalesce(details ->> 'experiment', ''),
    unranked = coalesce(details ->> 'unranked', ''),
    resamples_by_id = true,
    details = details - '{expert,model_class,frontier,practice,spoiled,experiment,unranked}'::text[];
SET CONSTRAINTS ALL IMMEDIATE
"""
_TO_DETAILS = """
UPDATE runs_run SET details = details || jsonb_strip_nulls(jsonb_build_object(
    'expert', CASE WHEN live_expert THEN 'live' END,
    'model_class', CASE WHEN open_model THEN 'open' END,
    'frontier', nullif(frontier, false),
    'practice', nullif(practice, false),
    'spoiled', nullif(spoiled, false),
    'experiment', nullif(experiment, ''),
    'unranked', nullif(unranked, '')
));
SET CONSTRAINTS ALL IMMEDIATE
"""
_FLAGS = {
    "live_expert": "Its questions go to the experts' queue.",
    "open_model": "Its team declared it an Open-Model system.",
    "frontier": "It is scored as its season's truth arrives.",
    "practice": "It is never scored.",
    "spoiled": "Its person saw later data while the case was open.",
    "resamples_by_id": "Its families are ordered by id, not by name, as its task set's runs were in the first release.",
}
_BELOW_FLOOR = Q(track__in=("T0", "T4"), utility__lt=0.5) | (
    ~Q(track__in=("T0", "T4")) & Q(utility__lt=F("floor") - 1e-9)
)


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_indexes_for_size")]
    operations = [
        *(
            migrations.AddField("run", name, models.BooleanField(default=False, help_text=text))
            for name, text in _FLAGS.items()
        ),
        migrations.AddField(
            "run",
            "experiment",
            models.CharField(blank=True, max_length=36, help_text="The id of the experiment that made it."),
        ),
        migrations.AddField(
            "run", "unranked", models.TextField(blank=True, help_text="Why a board lists it without a rank.")
        ),
        migrations.AlterField(
            "run",
            "details",
            models.JSONField(
                default=dict,
                help_text="What was pinned: its `controller`, `language_model`, `memory` or `system`.",
            ),
        ),
        migrations.RunSQL(_TO_FIELDS, _TO_DETAILS),
        migrations.RemoveIndex("result", "results_below_floor"),
        migrations.AddIndex(
            "result", models.Index(name="results_below_floor", fields=["run"], condition=_BELOW_FLOOR)
        ),
    ]
