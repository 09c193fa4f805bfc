BEAT = {"forget-old-receipts": {"task": "wrb.forget_old_receipts", "schedule": 3600}}
