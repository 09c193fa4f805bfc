"""Spare processes, so that a person's job starts at once although others' long jobs fill every worker."""

import multiprocessing
import time
from typing import NoReturn

from django.db import connection

from wrb_web.jobs.running import execute
from wrb_web.jobs.sharing import claim_for_spare, shut_out
from wrb_web.outages import patiently

MOST_SPARES = 3
LOOK_EVERY_SECONDS = 0.5


def _work() -> None:
    while job := claim_for_spare():
        execute(job)


def stand_by() -> NoReturn:
    """Forks a process whenever somebody is shut out. It ends, and frees its memory, when nobody is."""
    while True:
        time.sleep(LOOK_EVERY_SECONDS)
        if len(multiprocessing.active_children()) < MOST_SPARES and patiently(shut_out):
            connection.close()  # The child must not share it.
            multiprocessing.get_context("fork").Process(target=_work).start()
