from celery import shared_task

from agentrun.analyst import services


@shared_task(name="wrb.check_watches")
def check_watches() -> None:
    services.check_watches()


@shared_task(name="wrb.run_due_reports")
def run_due_reports() -> None:
    services.run_due_reports()
