from celery import shared_task

from agentrun.api import idempotency


@shared_task(name="wrb.forget_old_receipts")
def forget_old_receipts() -> None:
    idempotency.forget_old_receipts()
