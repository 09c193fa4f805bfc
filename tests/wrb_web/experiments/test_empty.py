import pytest

from benchmark.contracts.errors import Refusal
from wrb_web.experiments.models import Experiment, Registration


def test_no_gate_is_testable_on_an_empty_installation(wrb, client_as):
    found = wrb("gates")
    assert [(row["gate"], row["data"], row["status"]) for row in found["gates"]] == [
        (gate, data, "not testable") for gate in (1, 2, 3, 4) for data in ("real", "simulated")
    ]
    assert "wrb experiment E2" in found["gates"][1]["missing"][0]
    assert len(found["expert_minutes"]) == 4
    assert client_as("researcher").get("/experiments/gates/").text.count("Not testable") == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["E9"], "there are: E1, E2"),
        (["E2", "--cube", "absent"], "no cube named 'absent'"),
        (["E2", "--model", "some"], "WRB_LLM_URL"),
        (["E2", "--model", " "], "1 to 200"),
        (["E2", "--suite", "sim1"], "played on sim-1 or real-1"),
        (["E2", "--suite", "sim-1", "--cube", "any"], "not both"),
        (["E2", "--seed", "-1"], "--seed"),
        (["E2", "--out", "/no/such/report.html"], "no folder /no/such"),
    ],
)
def test_bad_input_registers_nothing(wrb, monkeypatch, arguments, cause):
    monkeypatch.delenv("WRB_LLM_URL", raising=False)
    with pytest.raises(Refusal, match=cause):
        wrb("experiment", *arguments)
    assert not Registration.objects.exists()


def test_the_test_split_is_the_admins(client_as):
    researcher, admin, full = client_as("researcher"), client_as("admin"), {"size": "full", "seed": 0}
    assert researcher.post("/experiments/new/E2/", full).status_code == 400
    page = admin.post("/experiments/new/E2/", full).url
    assert Experiment.objects.get().plan.size.split == "test"
    assert [client.get(page).status_code for client in (admin, researcher)] == [200, 404]
    assert page not in researcher.get("/experiments/").text
