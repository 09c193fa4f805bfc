BEAT = {
    "curate-memories": {
        "task": "wrb.curate_memories",
        "schedule": 30,
        "options": {"queue": "bulk", "expires": 30},
    }
}
