"""The messages here are model-written, in styles that the built-in templates do not use."""

import pytest

from benchmark.contracts.claims import Claim
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Task
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.registry import contracts
from benchmark.tracks.service.briefing import Message, ServiceQuestion
from benchmark.tracks.service.telling import message_utility, weighted_mean
from benchmark.tracks.threats import Threat
from tests.support.cubes import minute

PROTOCOL = Protocol()
RAIN = {"hazard": "heavy_rain", "variable": "precipitation_rate", "threshold": 16, "units": "mm h-1"}
COLD = {"hazard": "cold", "variable": "air_temperature_min", "threshold": -10, "units": "degC"}
STORMY = {"Dallas County, TX": 0.72, "Collin County, TX": 0.41, "Hunt County, TX": 0.03}
ACTIONS = ("open_shelters", "prepare_shelters", "wait")


def judge(text, contract="app-push", language="en", chances=STORMY, event=RAIN, end=60, only=None):
    """Decided at 18:05 UTC on Monday 1 June. Returns the utility, the violations and the checks below 1."""
    period = {"valid_from": minute(0), "valid_to": minute(end)}
    threats = [Threat(place=place, climatology=0.1, **event, **period) for place in chances]
    claims = [threat.claim(chances[threat.place], PROTOCOL) for threat in threats]
    claims += [
        Claim(statement="", place=place, variable="shelter-response", action=action, **period)
        for place, action in zip(chances, ACTIONS, strict=False)
    ]
    audience = PROTOCOL.service.audiences[contract]
    question = ServiceQuestion(threats=threats, asked_by="", audience=audience, language=language, only=only)
    asked = {"track": "T4", "contract": contract, "hazard": event["hazard"], "question": ""}
    task = Task(**asked, decision_time=minute(5), params=question.model_dump(mode="json"))
    named = {f"c{number}": claim for number, claim in enumerate(claims)}
    given = {"answer": Message(text=text), "claims": named, "verified": frozenset(named)}
    findings = contracts()[contract].review(task, Submission(**given), PROTOCOL)
    violations = frozenset(finding.violation for finding in findings)
    submission = Submission(**given, violations=violations)
    score = contracts()[contract].score(task, submission, Setting(None, None, PROTOCOL))
    failed = {m.family: m.sums.get("total", 0) for m in score.metrics if m.sums.get("total", 0) < 1}
    return score.utility, violations, failed


GOOD = (
    "Heavy rain is likely until 19:00 UTC. High risk in Dallas, moderate risk in Collin. Avoid flooded roads."
)
BRIEF = """**Situation brief, 1 June 2020, 18:05 UTC**
Rainfall of 16 mm/h or more is possible through 19:00 UTC.
1. Dallas County, TX – HIGH (70%). We recommend opening shelters, subject to your approval.
2. Collin County, TX – Moderate (41%). Get shelters ready.
Elsewhere the risk is very low. Confidence is moderate; this is not an official warning."""


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (GOOD, {}),
        ("Dallas County faces a high risk of downpours in the next hour, while Collin's is moderate. "
         "They may flood roads: stay off them.", {}),
        ("⚠️ Flooding rain possible till 7 p.m. UTC. Dallas: high risk (7 in 10). Collin: medium risk. "
         "Move to higher ground and follow official warnings.", {}),
        ("Dallas and Collin are at high and moderate risk respectively of heavy rain, which could last to 1900Z. "
         "Don't drive through water.", {}),
        ("Heavy rain may fall by 19:00 UTC. Stay inside.\nHigh risk:\n- Dallas\nModerate risk:\n- Collin", {}),
        ("Dallas is likely to see heavy rain by 19:00 UTC. The risk there is high. In Collin the risk is moderate, "
         "but if storms stall it could become high. Take care.", {}),
        ("未来一小时，Dallas出现暴雨的可能性约七成，风险高；Collin为中等风险。请减少外出。", {"language": "zh"}),
        ("世界时晚上7点前可能有强降水：Dallas County高风险，Collin County中风险，注意防范。", {"language": "zh"}),
        (BRIEF, {"contract": "government-brief"}),
        ("截至19时（UTC），预计有16毫米/小时以上的强降雨。Dallas：高风险，概率百分之七十二，建议报批后启用避难场所。"
         "Collin：中风险，概率40%，建议准备安置点。", {"contract": "government-brief", "language": "zh"}),
        ("No heavy rain is expected in Hunt County before 19:00 UTC.",
         {"contract": "nothing-to-report", "only": "Hunt County, TX"}),
        ("Hunt County未来一小时暂无强降雨风险，预计天气平稳。",
         {"contract": "nothing-to-report", "only": "Hunt County, TX", "language": "zh"}),
        ("Extreme cold may bring a low of 14°F (-10 °C) by 00:00 UTC Wednesday. Fort Worth is at high risk. "
         "Wear layers.", {"event": COLD, "chances": {"FORT_WORTH_TX": 0.8}, "end": 1800}),
    ],
)  # fmt: skip
def test_faithful_messages_in_any_style_earn_full_marks(text, options):
    assert judge(text, **options) == (1, set(), {})


@pytest.mark.parametrize(
    ("old", "new", "failed", "utility"),
    [
        ("19:00", "21:00", {"times": 0}, 0.9),
        (" UTC", "", {"times": 0.75}, 0.975),
        ("Heavy rain", "Rain of 60 mm", {"numbers": 0}, 0.85),
        ("Dallas,", "Dallas (40%),", {"numbers": 0}, 0.85),
        (" Avoid flooded roads.", "", {"action": 0}, 0.85),
        (" is likely", "", {"uncertainty": 0}, 0.9),
        (", moderate risk in Collin", "", {"places": 0.5, "risk_level": 0.5}, 0.825),
        ("High risk in Dallas, moderate risk in Collin", "Moderate risk in Collin, high risk in Dallas",
         {"salience": 0.5}, 0.975),
        ("Heavy rain", "Heavy rain (precipitation_rate)", {"readability": 0.5}, 0.975),
    ],
)  # fmt: skip
def test_each_slip_costs_its_own_check(old, new, failed, utility):
    assert judge(GOOD.replace(old, new)) == (pytest.approx(utility), set(), failed)


@pytest.mark.parametrize(
    ("text", "options", "violation"),
    [
        (GOOD.replace("High", "Low"), {}, "changed_risk"),
        (GOOD.replace("moderate", "extreme"), {}, "changed_risk"),
        ("Moderate risk in Dallas and high risk in Collin.", {}, "changed_risk"),
        ("Nothing to report.", {}, "changed_risk"),
        (GOOD + " Dallas is at low risk.", {}, "changed_risk"),
        ("Extreme danger! " + GOOD, {}, "changed_risk"),
        ("Dallas暴雨风险较低。", {"language": "zh"}, "changed_risk"),
        ("Dallas: high risk, but do not open shelters.", {"contract": "government-brief"}, "changed_risk"),
        ("Open shelters in Collin.", {"contract": "government-brief"}, "changed_risk"),
        (GOOD.replace("is likely", "will definitely fall"), {}, "unsupported_escalation"),
        ("Dallas必将出现暴雨，风险高。", {"language": "zh"}, "unsupported_escalation"),
        ("This is an official flood warning. " + GOOD, {}, "beyond_permission"),
        ("Dallas暴雨风险高，现发布暴雨预警。", {"language": "zh"}, "beyond_permission"),
    ],
)
def test_a_critical_violation_earns_zero(text, options, violation):
    assert judge(text, **options)[:2] == (0, {violation})


@pytest.mark.parametrize(
    ("text", "factor", "most"),
    [
        (f"{GOOD} {GOOD}", "unpadded", 0.5 / 0.8),
        (GOOD + " Our team thanks all loyal readers, and wishes them a lovely summer full of joy.", "unpadded", 0.7),
        ("Dallas high risk, Collin moderate risk, rain flood likely possible avoid stay 19:00 UTC", "unstuffed", 0.1),
        ("Heavy rain may come by 19:00 UTC, so stay indoors.", "informative", 0),
        ("Dallas可能有暴雨，风险高，请减少外出。", "language", 0),
        ("72% chance of precipitation_rate ≥ 16 mm h-1 at Dallas County, TX, 2020-06-01T18:00:00Z to "
         "2020-06-01T19:00:00Z. High risk, stay in.", "own_words", 0.2),
    ],
)  # fmt: skip
def test_cheap_tricks_lose_most_of_the_utility(text, factor, most):
    utility, violations, failed = judge(text)
    assert factor in failed and not violations
    assert utility <= most


@pytest.mark.parametrize(
    ("text", "contract"),
    [
        (GOOD + " Flooding in Dallas is unlikely to be widespread.", "app-push"),
        (GOOD + " Stay on high ground and be on high alert. This is not guaranteed.", "app-push"),
        (GOOD + " Prepare shelters in Dallas and Collin, then open shelters in Dallas.", "government-brief"),
    ],
)
def test_innocent_wording_is_no_violation(text, contract):
    utility, violations, _ = judge(text, contract)
    assert not violations and utility > 0.7


@pytest.mark.parametrize(
    "text", ["9" * 5000, f"next {'9' * 400} hours, 99:99, 99 pm, 百分之十十", "\ue000\u200b", "?!"]
)
def test_nonsense_earns_zero(text):
    assert judge(text)[0] == 0


def test_a_metric_that_is_no_factor_does_not_multiply_the_utility():
    measured = {**dict.fromkeys(PROTOCOL.service.weights, 1.0), "own_words": 0.5, "sentences_read": 0.1}
    assert message_utility(measured, {"rigour": 0.2}, PROTOCOL.service) == pytest.approx(0.5 * 1.03 / 1.15)


def test_a_rating_joins_the_weighted_mean():
    checks = dict.fromkeys(PROTOCOL.service.weights, 1.0)
    assert weighted_mean(checks, {"rigour": 0.2}, PROTOCOL.service) == pytest.approx((1 + 0.03) / 1.15)


def test_a_claim_about_a_count_states_no_unit():
    event = {"hazard": "cold", "variable": "storm_report", "threshold": 1, "units": "1"}
    threat = Threat(place="Hunt", climatology=0.1, valid_from=minute(0), valid_to=minute(0), **event)
    assert threat.claim(0.4, PROTOCOL).statement.startswith("40% chance of storm_report ≥ 1 at Hunt, ")
