import pytest
from django.core.management import call_command
from django.test import override_settings

from agentrun.training import cases, trees
from wrb_web.accounts.services import first_admin
from wrb_web.experiments import services
from wrb_web.experiments.plan import SIZES

TINY = SIZES["small"].model_copy(update={"training_events": 4, "events": 2, "stream_days": 2, "families": 2})


@pytest.fixture(scope="module")
def finished(django_db_setup, django_db_blocker, tmp_path_factory):
    """E2 at a tiny size from an empty installation. The module's tests share it, its events and its fit."""
    store = tmp_path_factory.mktemp("experiments")
    with pytest.MonkeyPatch.context() as patch, override_settings(WRB_STORE_URL=str(store)):
        patch.setitem(SIZES, "small", TINY)
        patch.setattr(cases, "TASKS_A_CUBE", {"T1": 1, "T2": 3})
        patch.setattr(trees, "ROUNDS", 5)
        patch.delenv("WRB_LLM_MODEL", raising=False)
        try:
            with django_db_blocker.unblock():
                admin = first_admin()
                experiment = services.start_experiment(admin, services.make_plan(admin, "E2"))
                services.wait_for_experiment(experiment, lambda *_: None)
            experiment.store = store
            yield experiment
        finally:
            with django_db_blocker.unblock():
                call_command("flush", interactive=False)


@pytest.fixture
def tiny(finished, db, settings, store_folder):
    settings.WRB_STORE_URL = str(finished.store)
    return finished
