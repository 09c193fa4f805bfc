from django.dispatch import Signal

job_stopped = Signal()
"""Sent with `job_id` once a job has failed or been cancelled, so that what waited for it can stop too."""
