import shutil
from pathlib import Path
from typing import Any

from agentrun.runs.models import Run
from benchmark.contracts.base import canonical_json
from benchmark.evidence.store import staging, take_blob
from benchmark.tasks.building import Selection, build_task_set
from wrb_web.jobs.services import JobContext, job_handler
from wrb_web.leaderboard.models import Version

PUBLISH, BUNDLE = "leaderboard.publish", "leaderboard.bundle"


@job_handler("leaderboard.build_task_set")
def build(job: JobContext, selection: dict[str, Any]) -> dict[str, Any]:
    return {"task_set": build_task_set(Selection.model_validate(selection), job.progress).pk}


@job_handler(PUBLISH)
def publish_version(
    job: JobContext, chosen: dict[str, Any], preview: bool, previewed: str = ""
) -> dict[str, Any]:
    """`chosen` is the form's data. A preview comes back as JSON text, whose order the database keeps."""
    from wrb_web.leaderboard import publishing

    assert job.owner
    name, runs = chosen["name"], list(Run.objects.filter(pk__in=chosen["runs"]))
    corrected = Version.objects.filter(pk=chosen["supersedes"]).first()
    job.progress(0, 0, "Checking the runs and building the boards")
    if preview:
        return {"preview": canonical_json(publishing.preview(runs, corrected or Version.objects.first()))}
    # An attempt that was cut off just after its commit has done the work.
    ours = Version.objects.filter(name=name, published_by=job.owner, published_at__gte=job.job.created_at)
    if job.job.attempts == 1 or not ours.exists():
        publishing.publish(
            job.owner,
            name,
            runs,
            note=chosen["note"],
            supersedes=corrected,
            public=chosen["public"],
            previewed=previewed,
        )
    return {"name": name}


@job_handler(BUNDLE)
def build_bundle(job: JobContext, version_id: str, answers_released: bool) -> dict[str, str]:
    """`answers_released` only tells a version's two bundles apart, since each job's result is remembered."""
    from wrb_web.leaderboard.bundles import export

    job.progress(0, 0, "Writing the items and ledgers")
    with staging() as scratch:
        export(Version.objects.get(pk=version_id), folder := scratch.folder / "bundle")
        return {"blob": take_blob(Path(shutil.make_archive(str(folder), "zip", folder)))}


@job_handler("leaderboard.demo")
def publish_demo(job: JobContext) -> None:
    from agentrun.runs.demo import play_part_of_suite
    from wrb_web.leaderboard.publishing import publish, publishable_runs

    assert job.owner
    runs = list(publishable_runs().filter(pk__in=[run.pk for run in play_part_of_suite(job)]))
    if runs and not Version.objects.filter(name="demo").exists():
        publish(
            job.owner,
            "demo",
            runs,
            note="A demonstration on simulated data. It says nothing of real skill.",
            public=True,
        )
