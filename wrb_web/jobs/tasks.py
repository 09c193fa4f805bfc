import threading
from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from wrb_web.jobs import services
from wrb_web.jobs.presence import stay_present


@shared_task(name="wrb.run_job")
def run_job(job_id: str) -> None:
    services.take_turn(job_id)


@shared_task(name="wrb.sweep_jobs")
def sweep_jobs() -> None:
    services.sweep()


@worker_ready.connect
def announce_worker(**_: Any) -> None:
    threading.Thread(target=stay_present, daemon=True).start()
    sweep_jobs.apply_async(queue="interactive")
