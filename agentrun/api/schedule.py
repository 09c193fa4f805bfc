BEAT = {
    "forget-old-receipts": {"task": "wrb.forget_old_receipts", "schedule": 3600},
    "close-abandoned-runs": {"task": "wrb.close_abandoned_runs", "schedule": 3600},
}
