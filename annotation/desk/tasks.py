from celery import shared_task

from annotation.desk.models import Assignment


@shared_task(name="wrb.end_overdue_cases")
def end_overdue_cases() -> None:
    """For those who closed the page. An open page ends its own case."""
    if Assignment.objects.filter(episode__state__in=["planned", "open"]).exists():
        from annotation.desk import working

        working.end_overdue_cases()
