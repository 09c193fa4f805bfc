from celery import shared_task
from django.db.models import Q

from wrb_web.leaderboard.models import Feed


@shared_task(name="wrb.advance_feeds")
def advance_feeds() -> None:
    for feed_id in (
        Feed.objects.filter(Q(active=True) | Q(seasons__isnull=False, seasons__retired_at=None))
        .distinct()
        .values_list("pk", flat=True)
    ):
        advance_feed.apply_async([str(feed_id)], queue="interactive", expires=60)


@shared_task(name="wrb.advance_feed")
def advance_feed(feed_id: str) -> None:
    from wrb_web.leaderboard.frontier import advance

    advance(Feed.objects.get(pk=feed_id))


@shared_task(name="wrb.finish_released_runs")
def finish_released_runs() -> None:
    from wrb_web.leaderboard import disclosure

    disclosure.finish_released_runs()
