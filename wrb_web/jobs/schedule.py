BEAT = {"sweep-jobs": {"task": "wrb.sweep_jobs", "schedule": 10, "options": {"expires": 30}}}
