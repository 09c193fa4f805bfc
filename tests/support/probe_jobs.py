"""A job for tests of real workers, which load this module as their CELERY_CONFIG_MODULE."""

import os
import time
from pathlib import Path

from celery.signals import worker_init

imports = [__name__]


def probe(job, *, folder=None):
    """With a folder, names its process there and then waits for a file called `go`."""
    if folder:
        Path(folder, f"{job.job.attempts}-{os.getpid()}-{os.getppid()}.started").touch()
        while not Path(folder, "go").exists():
            job.progress(0, 1)
            time.sleep(0.1)
    return {"pid": os.getpid()}


def register(**_):
    from wrb_web.jobs.services import job_handler

    job_handler("probe")(probe)


worker_init.connect(register)
