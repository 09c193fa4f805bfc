from dataclasses import replace

import pytest

from agentrun.memory.models import Intervention
from wrb_web.experiments import design
from wrb_web.experiments.designs import e6_memory as e6
from wrb_web.experiments.findings import Check, Comparison, Minute, NotRun
from wrb_web.experiments.models import Experiment


def test_e6_gives_gate_3_its_evidence_and_badges_its_expert(wrb, monkeypatch, tmp_path):
    kept = (e6.AUTONOMOUS, e6.FROZEN, e6.GOVERNED, e6.APPROVED, e6.UNAPPROVED)
    arms = [arm for arm in e6.DESIGN.arms if arm.label() in kept]
    monkeypatch.setitem(design.all_designs(), "E6", replace(e6.DESIGN, arms=arms))
    monkeypatch.setitem(e6.streams.SIMULATED_DAYS, "dev", 60)
    wrb("experiment", "E6", "--out", tmp_path / "report.html")
    [panel] = Experiment.objects.get().findings.panels
    assert (panel.data, panel.tasks) == ("simulated", 60)
    # Six of the 60 days have the recurring fault, and only the first meets a memory that has not seen it.
    assert (
        len(checks := panel.only(Check)) == 4 and checks[1].holds and checks[1].evidence.startswith("−8.3 pp")
    )
    tables = [table for table in panel.only(Comparison) if table.measure == "Net utility"]
    over_frozen = [
        str(row) for table in tables for row in table.rivals if (row.system, row.group) == (e6.FROZEN, "")
    ]
    assert over_frozen == [checks[0].evidence] * 2
    governance, approval = panel.only(Minute)
    assert governance.simulated_expert and governance.minutes == pytest.approx(
        2 * Intervention.objects.count()
    )
    assert governance.minutes > 0 and (approval.minutes, approval.value.value) == (0, None)
    assert str(approval).startswith("not measured. Missing: a policy that passes every check")
    assert "Human-Governed with real experts" in [row.what for row in panel.only(NotRun)]
