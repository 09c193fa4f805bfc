"""A small real installation, and generated records that grow it toward the planned size.

Each cube brings 15 tasks, and every fourth a chain. 12 runs play every task and 30 every chain, so 4,000 cubes give
60,000 tasks, 1,000 chains and 750,000 episodes. Generated rows are copies of real ones, and as wide.
"""

from django.db import connection, transaction

from agentrun.runs.models import LedgerEntry, Result, Run, StoredEpisode
from benchmark.contracts.task import TRACKS
from benchmark.evidence.models import EventCube, Membership, Source, StoredObject
from benchmark.tasks.footprints import footprint_of
from benchmark.tasks.models import Family, Footprint, StoredTask, TaskSet
from wrb_web.jobs.models import Job
from wrb_web.leaderboard.models import ListedItem

PLANNED_CUBES, OBJECTS_A_CUBE, TASK_RUNS, CHAIN_RUNS = 4000, 25, 12, 30
SNAPSHOTS = 3
TASKS_A_CUBE = SNAPSHOTS * len(TRACKS)


def _id(kind, *numbers):
    return f"md5(concat_ws(' ', '{kind}', {', '.join(map(str, numbers))}))::uuid"


def _copy(model, rows, **changed):
    """Inserts the rows `t` of the SQL `rows`, with some columns given as SQL."""
    fields = [field for field in model._meta.concrete_fields if not field.db_returning]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(str(changed.get(field.column, f't."{field.column}"')) for field in fields)
    connection.cursor().execute(f"INSERT INTO {model._meta.db_table} ({columns}) SELECT {values} FROM {rows}")


def _twin(row, **changed):
    copy = type(row).objects.get(pk=row.pk)
    vars(copy).update(changed, id=type(row)().pk)
    copy.save(force_insert=True)
    return copy


class Growth:
    def __init__(self, run, version):
        """`run` is finished, has three tasks of every track, and is the version's only one."""
        self.run, self.version, self.cubes = run, version, 0
        self.cube = run.episodes.first().cube
        self.sets = [_twin(run.task_set, key=title, title=title) for title in ("every task", "every chain")]
        self.chain_runs = [
            _twin(run, task_set_id=self.sets[1].pk, mode="chain", agent=f"chain-{n}")
            for n in range(CHAIN_RUNS)
        ]
        self.runs = [_twin(run, task_set_id=self.sets[0].pk, agent=f"system-{n}") for n in range(TASK_RUNS)]
        results = sorted(run.results.all(), key=lambda result: result.contract != "point-rain")
        by_track = [[result.pk for result in results if result.track == track] for track in TRACKS]
        self.templates = [ids[n % len(ids)] for n in range(SNAPSHOTS) for ids in by_track]

    def grow_to(self, cubes):
        """A multiple of four."""
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL session_replication_role = replica")  # No check of each foreign key.
            cursor.execute(
                "CREATE TEMPORARY TABLE pattern AS SELECT k - 1 AS k, r.id AS result, task_id, episode_id"
                " FROM unnest(%s) WITH ORDINALITY AS chosen (id, k) JOIN runs_result r USING (id)",
                [self.templates],
            )
            new = f"generate_series({self.cubes}, {cubes - 1}) c"
            self._evidence(new)
            self._tasks(new)
            for number, run in enumerate(self.runs):
                self._episodes(
                    run, number, f"{new} CROSS JOIN pattern p", f"c * {TASKS_A_CUBE} + k", "0", ["k"]
                )
            for number, run in enumerate(self.chain_runs, TASK_RUNS):
                chains = (
                    f"generate_series({self.cubes}, {cubes - 1}, 4) c JOIN pattern p ON k < {len(TRACKS)}"
                )
                self._episodes(run, number, chains, "c / 4", "k", range(len(TRACKS)))
            self._listed_items(cubes)
            done = f"(SELECT * FROM jobs_job WHERE kind = 'runs.play' LIMIT 1) t, {new}"
            _copy(Job, done, id=_id("job", "c"))
            cursor.execute("DROP TABLE pattern; SET LOCAL session_replication_role = origin")
        for runs, episodes in ((self.runs, cubes * TASKS_A_CUBE), (self.chain_runs, cubes // 4)):
            Run.objects.filter(pk__in=[run.pk for run in runs]).update(planned=episodes)
        self.cubes = cubes

    def _evidence(self, new):
        cube, name = _id("cube", "c"), "'storm-' || lpad(c::text, 5, '0')"
        real = f"t WHERE t.cube_id = '{self.cube.pk}'"
        _copy(
            EventCube,
            f"{new}, evidence_eventcube t WHERE id = '{self.cube.pk}'",
            id=cube,
            name=name,
            family=name,
            group="''",
        )
        _copy(Family, f"{new}, (SELECT * FROM tasks_family LIMIT 1) t", id=_id("family", "c"), name=name)
        _copy(Source, f"{new}, evidence_source {real}", cube_id=cube)
        times = ("first_observed", "last_observed", "first_decision", "last_decision")
        later = {time: f"t.{time} + c * interval '1 day'" for time in times}
        footprint_of(self.cube)
        _copy(Footprint, f"{new}, tasks_footprint {real}", cube_id=cube, **later)
        held = f"""{new}, (SELECT o.*, m.added_in FROM evidence_storedobject o JOIN evidence_membership m
            ON item_id = key WHERE cube_id = '{self.cube.pk}' ORDER BY key LIMIT {OBJECTS_A_CUBE}) t"""
        key = "encode(sha256((t.key || c)::bytea), 'hex')"
        _copy(
            StoredObject,
            held,
            key=key,
            valid_time="t.valid_time + c * interval '1 day'",
            first_valid_time="NULL",
        )
        _copy(Membership, held, cube_id=cube, item_id=key)

    def _tasks(self, new):
        task = _id("task", "c", "k")
        _copy(
            StoredTask,
            f"{new}, pattern p JOIN tasks_storedtask t ON t.id = p.task_id",
            id=task,
            cube_id=_id("cube", "c"),
            family_id=_id("family", "c"),
            order="k",
        )
        for task_set, chosen in zip(self.sets, ("true", f"mod(c, 4) = 0 AND k < {len(TRACKS)}"), strict=True):
            rows = f"{new}, pattern WHERE {chosen}"
            _copy(TaskSet.tasks.through, rows, taskset_id=f"'{task_set.pk}'", storedtask_id=task)

    def _episodes(self, run, number, tasks, place, position, members):
        """Only the first ten of a run get a ledger: no page reads more than two, and those by their key."""
        episode, chance = (
            _id("episode", number, place),
            f"abs(hashtext(concat({number}, ' ', c, ' ', k))) % 1000",
        )
        shared = {"run_id": f"'{run.pk}'", "family_id": _id("family", "c")}
        _copy(
            StoredEpisode,
            f"{tasks} JOIN runs_storedepisode t ON t.id = p.episode_id WHERE {position} = 0",
            **shared,
            id=episode,
            position=place,
            cube_id=_id("cube", "c"),
            task_ids=f"ARRAY[{', '.join(_id('task', 'c', k) for k in members)}]",
            manifest=f"""CASE WHEN {chance} < 20 THEN '{{"applied": true}}'::jsonb END""",
        )
        _copy(
            Result,
            f"{tasks} JOIN runs_result t ON t.id = p.result",
            **shared,
            id=_id("result", number, "c", "k"),
            episode_id=episode,
            position=position,
            task_id=_id("task", "c", "k"),
            outcome=f"CASE WHEN {chance} < 5 THEN 'crashed' WHEN {chance} < 30 THEN 'abstained' ELSE t.outcome END",
            violations=f"CASE WHEN {chance} > 997 THEN '{{future_data}}' ELSE t.violations END",
            utility=f"t.floor + (t.oracle - t.floor) * ({chance} - 100) / 900",
        )
        if not self.cubes:
            entries = (
                f"{tasks} JOIN runs_ledgerentry t USING (episode_id) WHERE {position} = 0 AND {place} < 10"
            )
            _copy(LedgerEntry, entries, episode_id=episode)

    def _listed_items(self, cubes):
        """As if the version had been published from all the runs, with its one entry as large as each."""
        first = f"(SELECT * FROM leaderboard_listeditem WHERE version_id = '{self.version.pk}' ORDER BY id LIMIT 1) t"
        new = f"generate_series({self.cubes * TASKS_A_CUBE}, {cubes * TASKS_A_CUBE - 1}) n"
        _copy(
            ListedItem,
            f"{first}, generate_series(0, {TASK_RUNS - 1}) r, {new}",
            row="CASE r WHEN 0 THEN t.row ELSE 100 + r END",
            number="1000 + n",
            track="'T' || n % 5",
            episode=_id("episode", "r", "n"),
        )
