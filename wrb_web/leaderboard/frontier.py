"""The Prospective Frontier: tasks are opened before their weather happens, and scored when it has."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from agentrun.episode.engine import Episode
from agentrun.runs import live, services
from agentrun.runs.cases import stage
from agentrun.runs.models import Result, Run, StoredEpisode
from agentrun.runs.recording import results_of
from benchmark.conditions.ahead import awaited, pose_round
from benchmark.contracts.base import derive_seed
from benchmark.contracts.errors import Refusal
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Task
from benchmark.evidence.models import EventCube
from benchmark.tasks.building import make_task_set
from benchmark.tasks.families import event_family
from benchmark.tasks.models import Family, Sample, Split, StoredTask
from benchmark.tasks.protocols import current_protocol
from benchmark.tracks.nowcast.prospective import pose_ahead
from benchmark.tracks.short_term.sampling import TOLERANCE
from benchmark.tracks.short_term.targets import targets_in
from benchmark.truth import open_cube
from wrb_web.leaderboard.feeds import collect
from wrb_web.leaderboard.models import Entrant, Feed, Round, Season, Submission, System
from wrb_web.leaderboard.submissions import run_of

PATIENCE, PATIENCE_FOR_REPORTS = timedelta(hours=1), timedelta(hours=36)
"""How long a round waits for its last frame, and for stations' reports. What has not come by then is not scored."""


def enter(system: System, feed: Feed) -> Submission | None:
    """Enters a system for every season to come, and for the present one if it was sealed before that began."""
    if system.sealed_at is None:
        raise Refusal(f"seal {system} first")
    season = feed.seasons.filter(ends_at__gt=timezone.now()).first()
    Entrant.objects.get_or_create(system=system, feed=feed)
    if season and system.sealed_at >= season.starts_at:
        raise Refusal(
            f"{system} was sealed after this season began, so it cannot take part; "
            f"it is entered for the next, from {season.ends_at:%Y-%m-%d %H:%M} UTC"
        )
    return _submission(system, season) if season else None


def _submission(system: System, season: Season) -> Submission:
    with transaction.atomic():
        Season.objects.select_for_update().get(pk=season.pk)
        if found := season.submissions.filter(system=system).first():
            return found
        run = run_of(system, None, {"frontier": True})
        Run.objects.filter(pk=run.pk).update(state=Run.State.RUNNING)
        return Submission.objects.create(system=system, season=season, run=run)


def advance(feed: Feed) -> None:
    """One step of a feed. It may be repeated, or cut off at any point."""
    lock = [derive_seed("feed", feed.pk)]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", lock)
        if not cursor.fetchone()[0]:
            return
        try:
            current = _current_season(feed) if feed.active else None
            unfinished = list(feed.seasons.filter(closed_at=None).select_related("cube"))
            if unfinished:
                collect(feed, unfinished)
            if current:
                _open_round(current)
            for season in unfinished:
                _score_rounds(season)
            embargo = timezone.now() - timedelta(days=feed.embargo_days)
            feed.seasons.filter(closed_at__lte=embargo, retired_at=None).update(retired_at=timezone.now())
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", lock)


@transaction.atomic
def _current_season(feed: Feed) -> Season:
    now = timezone.now()
    if season := feed.seasons.filter(ends_at__gt=now).first():
        return season
    name, protocol = f"frontier-{feed.name}-{now:%Y%m%d-%H%M}", current_protocol(feed.protocol)
    cube = EventCube.objects.create(name=name, family=name, restricted=True)
    event_family(cube, protocol.rules, Split.TEST)
    season = feed.seasons.create(
        cube=cube, protocol=protocol, starts_at=now, ends_at=now + timedelta(days=feed.season_days)
    )
    for entrant in feed.entrants.filter(system__sealed_at__lt=now):
        _submission(entrant.system, season)
    return season


@transaction.atomic
def _open_round(season: Season) -> None:
    """By the clock alone. With nothing fresh to ask about, the round stays on record, without tasks."""
    now, feed = timezone.now(), season.feed
    slot = int(now.timestamp() // (60 * feed.every_minutes))
    if season.rounds.filter(slot=slot).exists():
        return
    cube = EventCube.objects.get(pk=season.cube_id)
    deadline = now + timedelta(minutes=feed.answer_minutes)
    posed = _pose(season, open_cube(cube, cube.version).at(now), deadline)
    truth_due = max((truth.time for task in posed if (truth := awaited(task))), default=now)
    opened = season.rounds.create(slot=slot, decision_time=now, deadline=deadline, truth_due=truth_due)
    place = {"cube": cube, "cube_version": cube.version, "protocol": season.protocol, "decision_time": now}
    family = Family.objects.get(name=season.cube.name)
    tasks = StoredTask.objects.bulk_create(
        StoredTask(
            **place,
            family=family,
            split=Split.TEST,
            order=order,
            document=StoredTask.document_of(task),
            **task.model_dump(include={"track", "contract", "hazard"}),
        )
        for order, task in enumerate(posed)
    )
    opened.tasks.set(tasks)
    for run in Run.objects.filter(submission__season=season):
        episodes = [services.new_episode(run, run.planned + n, [task]) for n, task in enumerate(tasks)]
        for episode in episodes:
            episode.deadline = deadline
        StoredEpisode.objects.bulk_create(episodes)
        Run.objects.filter(pk=run.pk).update(planned=run.planned + len(episodes))


def _pose(season: Season, snapshot: Snapshot, deadline: datetime) -> list[Task]:
    if (rules := season.protocol.rules).format == 1:
        return pose_ahead(snapshot, deadline, rules)
    last = StoredTask.objects.filter(cube=season.cube_id, track="T2").order_by("decision_time").last()
    # The hidden faults are drawn from this, and a season's name can be guessed.
    secret = salted_hmac("frontier", str(season.pk), algorithm="sha256").hexdigest()
    return pose_round(
        snapshot, deadline, rules, secret, targets_in(last.task.params).origin if last else None
    )


def _is_settled(row: StoredTask, cube: EventCube, now: datetime) -> bool:
    """Whether its truth has come, or will be waited for no longer."""
    if not (truth := awaited(row.task)):
        return True
    patience, slack = (PATIENCE_FOR_REPORTS, TOLERANCE) if row.track == "T2" else (PATIENCE, timedelta())
    return (
        now > truth.time + patience
        or cube.contents.filter(source=truth.source, valid_time__gte=truth.time + slack).exists()
    )


def _score_rounds(season: Season) -> None:
    now, cube = timezone.now(), EventCube.objects.get(pk=season.cube_id)
    for due in season.rounds.filter(scored_at=None, deadline__lt=now, truth_due__lte=now):
        if all(_is_settled(row, cube, now) for row in due.tasks.all()):
            _score(due, cube.version, now)
    if now >= season.ends_at and not season.rounds.filter(scored_at=None).exists():
        _close(season, now)


@transaction.atomic
def _score(due: Round, truth_version: int, now: datetime) -> None:
    episodes = StoredEpisode.objects.filter(
        run__submission__season=due.season, decision_time=due.decision_time
    )
    for episode_id in list(episodes.values_list("pk", flat=True)):
        with live.held(episode_id):  # Times out what was not answered.
            pass
    episodes.update(truth_version=truth_version)
    Result.objects.bulk_create(_results(list(episodes.select_related("run", "cube"))))
    Round.objects.filter(pk=due.pk).update(scored_at=now)


def _results(rows: Sequence[StoredEpisode]) -> Iterator[Result]:
    for row in rows:
        staged = stage(row)
        yield from results_of(row, Episode.replay(staged.case, row.ledger()), staged)
        row.save(update_fields=["tally"])


@transaction.atomic
def _close(season: Season, now: datetime) -> None:
    tasks = list(StoredTask.objects.filter(rounds__season=season))
    task_set = (
        make_task_set(tasks, season.cube.name, {"feed": season.feed.name}, Sample.DEPLOYMENT)
        if tasks
        else None
    )
    Season.objects.filter(pk=season.pk).update(closed_at=now, task_set=task_set)
    for run in Run.objects.filter(submission__season=season):
        if run.planned:
            Run.objects.filter(pk=run.pk).update(task_set=task_set)
            run.refresh_from_db()
            services.finish_if_complete(run)
        else:
            services.stop_run(run, Run.State.CANCELLED, "The season had no task for it.")
