from wrb_web.jobs.services import JobContext, job_handler

DELETE, SWEEP = "site.delete", "site.sweep"


@job_handler(DELETE)
def delete(job: JobContext, what: str, name: str) -> None:
    from wrb_web.site.deleting import delete_named

    delete_named(what, name)


@job_handler(SWEEP)
def sweep(job: JobContext) -> dict[str, str]:
    from wrb_web.site.sweeping import sweep_store

    return {"summary": str(sweep_store())}
