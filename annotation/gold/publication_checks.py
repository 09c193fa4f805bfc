from collections.abc import Iterator, Sequence

from agentrun.runs.models import Result, Run
from annotation.gold.judges import COUNTED, Panel


def judges_calibrated(runs: Sequence[Run]) -> Iterator[str]:
    """Judges that count are calibrated

    Only `item_adjustments` may add a rating, and a judge that counts must have rated every entry alike.
    """
    if not (task_set := next((run.task_set for run in runs if run.task_set), None)):
        return
    panel = Panel(COUNTED, task_set.protocol.rules.service)
    messages = Result.objects.filter(run__in=runs, track="T4", outcome="answered")
    if count := messages.filter(metrics__contains=[{"family": COUNTED}]).count():
        yield f"{count} stored results already hold a rating, which no calibration stands behind"
    ids = {run: list(messages.filter(run=run).values_list("id", flat=True)) for run in runs}
    judged = [
        name
        for name in panel.counting()
        if any(pk in panel.judges[name] and pk not in panel.gold for pks in ids.values() for pk in pks)
    ]
    for run, pks in ids.items() if judged else ():
        if lacking := sum(panel.rating(pk, run.model) is None for pk in pks):
            yield (
                f"{' and '.join(judged)} counts, but {lacking} of the {len(pks)} messages of {run} have neither gold "
                "nor a calibrated judge other than the model that wrote them"
            )


CHECKS = [judges_calibrated]
