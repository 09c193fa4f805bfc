from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "agentrun.runs"

    def ready(self) -> None:
        from agentrun.runs.stopped_jobs import stop_runs_of
        from wrb_web.jobs.signals import job_stopped

        job_stopped.connect(stop_runs_of)
