import pytest

from agentrun.runs.models import Run
from annotation.gold import campaigns, raters
from annotation.gold.models import Member
from benchmark.evidence.simulation import simulate


@pytest.fixture
def run(wrb):
    """One chain on simulated weather, with a fault."""
    simulate("trial", events=1, seed=1)
    chain = (
        "--agent",
        "fixed-sop",
        "--cube",
        "trial",
        "--mode",
        "chain",
        "--limit",
        1,
        "--fault",
        "wrong-unit",
    )
    return Run.objects.get(pk=wrb("run", *chain)["run"])


@pytest.fixture
def make_campaign(run):
    def make(rubric="communication_rigour", size=1, name=None, **options):
        version = campaigns.newest_rubrics()[rubric]
        return campaigns.create_campaign(
            name or rubric, version, [run], size=size, **{"overlap_percent": 0, **options}
        )

    return make


@pytest.fixture
def join(client_as):
    """A client whose user has consented and practised. Its `.rater` is simulated unless told otherwise."""

    def make(*campaigns, role="expert", simulated=True, **declared):
        client = client_as(role, simulated=simulated)
        client.rater = raters.consent(client.user, **declared)
        for campaign in campaigns:
            Member.objects.create(campaign=campaign, rater=client.rater, practice=[])
        return client

    return make
