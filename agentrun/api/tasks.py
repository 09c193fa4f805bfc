from celery import shared_task

from agentrun.api import abandoned, idempotency


@shared_task(name="wrb.forget_old_receipts")
def forget_old_receipts() -> None:
    idempotency.forget_old_receipts()


@shared_task(name="wrb.close_abandoned_runs")
def close_abandoned_runs() -> None:
    abandoned.close_abandoned_runs()
