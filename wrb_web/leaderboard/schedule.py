# On the interactive queue: behind a long run, files would be recorded as later than they came.
BEAT = {
    "advance-feeds": {
        "task": "wrb.advance_feeds",
        "schedule": 30,
        "options": {"queue": "interactive", "expires": 60},
    },
    "finish-released-runs": {"task": "wrb.finish_released_runs", "schedule": 3600},
}
