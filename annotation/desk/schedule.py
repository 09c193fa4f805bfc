BEAT = {
    "end-overdue-cases": {
        "task": "wrb.end_overdue_cases",
        "schedule": 30,
        "options": {"queue": "interactive"},
    }
}
