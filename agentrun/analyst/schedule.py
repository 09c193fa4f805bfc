BEAT = {
    "check-watches": {"task": "wrb.check_watches", "schedule": 300},
    "run-due-reports": {"task": "wrb.run_due_reports", "schedule": 900},
}
