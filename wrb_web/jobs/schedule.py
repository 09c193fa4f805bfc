from django.conf import settings

# On the interactive queue, where no long run stands in front of it.
BEAT = {
    "sweep-jobs": {
        "task": "wrb.sweep_jobs",
        "schedule": settings.WRB_LEASE_SECONDS / 3,
        "options": {"queue": "interactive", "expires": 60},
    },
}
