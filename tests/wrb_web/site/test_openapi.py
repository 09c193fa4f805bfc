"""Schemathesis against the OpenAPI document, with a fixed seed. WRB_FUZZ_ROUNDS lengthens it."""

import os

import pytest
import schemathesis
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from agentrun.analyst import services, sources
from agentrun.analyst.models import DataSet
from benchmark.tasks.building import Selection, build_task_set
from tests.support.radar_files import ingest_storm
from tests.support.teams import Team
from wrb_web.accounts.models import Scope
from wrb_web.accounts.services import issue_token

ROUNDS = int(os.environ.get("WRB_FUZZ_ROUNDS", 1))
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
WEATHER = b"date,tmax (C)\n" + b"".join(b"%d-07-01,%d\n" % (year, year % 7) for year in range(1990, 2020))


@pytest.fixture
def known_ids(wrb, tmp_path, make_user, run_jobs):
    """A made-up id gets no further than a 404, so each route is given one that exists."""
    team = Team(make_user("researcher"))
    ingest_storm(wrb, tmp_path, name="storm")
    tasks = build_task_set(Selection(cubes=["storm"], tracks=["T1"], limit=2))
    run = team.api.post("/api/runs/", {"agent": "mine", "task_set": tasks.pk}).json()["id"]
    data_set = sources.add_files(DataSet(owner=team.user), [SimpleUploadedFile("weather.csv", WEATHER)])
    conversation = services.start(team.user, data_set=data_set)
    return team.user, {
        "runs": run,
        "episodes": team.api.post(f"/api/runs/{run}/next/").json()["episode"],
        "systems": team.sealed("mine"),
        "data-sets": data_set.pk,
        "conversations": conversation.pk,
    }


def test_no_request_breaks_the_server_or_its_stated_replies(kept_connection, known_ids):
    user, ids = known_ids
    headers = {"Authorization": f"Bearer {issue_token(user, 'fuzz', Scope.values)[1]}"}
    schema = schemathesis.openapi.from_wsgi("/api/schema/", get_wsgi_application())
    operations, statuses = [result.ok() for result in schema.get_all_operations()], set()
    for operation in operations:

        @settings(
            max_examples=10 * ROUNDS,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(mode) for mode in GenerationMode))
        def tried(case):
            if known := next((ids[part] for part in case.path.split("/") if part in ids), None):
                case.path_parameters = dict.fromkeys(case.path_parameters or (), str(known))
            cache.clear()
            with transaction.atomic():
                statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)
                transaction.set_rollback(True)

        tried()
    assert len(operations) > 30
    assert statuses >= {200, 201, 400, 422}
