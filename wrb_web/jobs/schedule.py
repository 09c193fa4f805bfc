# On the interactive queue, where no long run stands in front of it.
BEAT = {
    "sweep-jobs": {"task": "wrb.sweep_jobs", "schedule": 10, "options": {"queue": "interactive"}},
}
