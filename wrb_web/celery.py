"""The Celery application. By default its broker is PGMQ, in the product's own database."""

import os
from typing import Any

from celery import Celery
from django.conf import settings
from kombu.transport import TRANSPORT_ALIASES

from wrb_web.discovery import app_modules
from wrb_web.launcher.addresses import broker_connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wrb_web.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks would import every view.


def _broker() -> dict[str, Any]:
    if settings.WRB_BROKER_URL:
        # A URL's scheme would override `broker_transport`.
        TRANSPORT_ALIASES.update(dict.fromkeys(["redis", "rediss"], "wrb_web.jobs.redis_broker:Transport"))
        return {"broker_url": settings.WRB_BROKER_URL}
    options = {
        "conn_string": broker_connection(settings.DATABASES["default"]),
        "init_extension": False,  # A migration of the jobs app installs PGMQ as plain SQL.
        "visibility_timeout": 60,  # A second delivery does no harm: the job's lease turns it away.
        "wait_time_seconds": 0,  # A long poll of one queue would hold up the others.
        "polling_interval": 0.1,
        "pool_size": 4,
        "pool_timeout": 5,
    }
    return {
        "broker_url": "pgmq://",
        "broker_transport": "wrb_web.jobs.broker:Transport",
        "broker_transport_options": options,
    }


app = Celery("wrb")
app.conf.update(
    **_broker(),
    accept_content=["json"],
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_acks_late=True,
    task_default_queue="default",
    task_ignore_result=True,
    task_queues={name: {} for name in settings.WRB_QUEUES},
    task_reject_on_worker_lost=True,
    timezone="UTC",
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    beat_schedule={name: entry for module in app_modules("schedule") for name, entry in module.BEAT.items()},
)
app.autodiscover_tasks()
