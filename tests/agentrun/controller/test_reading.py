"""The readers of prose, on sentences written for this test, with readings worked out by hand."""

from datetime import UTC, datetime

import pytest

from agentrun.controller.reading.notices import amendment
from agentrun.controller.reading.questions import read_question
from agentrun.controller.reading.verdicts import standing
from agentrun.episode.interface import Json

NOW = datetime(2001, 1, 1, 12, tzinfo=UTC)
PARAMS = {
    "maker": {
        "resources": 6,
        "options": [
            {"action": "prepare_shelters", "cost": 8.0},
            {"action": "open_shelters", "cost": 35.0, "lead_minutes": 10},
        ],
    },
    "threats": [{"place": "Clay, KY"}, {"place": "IA001"}],
}
WIND = 'the peak wind in "radar" at station AB123 at 09:00 UTC on 1 January 2001'
LATER_WIND = 'the mean wind two hours ago, everywhere, in "stations"'


@pytest.mark.parametrize(
    ("holds", "void"),
    [
        ("The fault outlasted the repair.", "The repair ended the fault."),
        ("The data can't be trusted.", "The data can be trusted again."),
        ("Nobody disputes that it is far from over.", "Nobody believes that it is far from over."),
        ("The claim that we are exempt is unfounded.", "The claim that we are exempt is correct."),
        ("Some deny that it persists; they are wrong.", "Some say that it persists; they are wrong."),
        ("The appeal against it was dismissed.", "The appeal against it was upheld."),
        ("It supersedes the earlier notice.", "A later notice supersedes it."),
        ("The draft was approved.", "It remains a draft."),
        ("It is suspended until 31 Dec 23:00 UTC.", "It is suspended until 01 Jan 12:30 UTC."),
    ],
)
def test_notes_of_opposite_meaning(holds: str, void: str) -> None:
    assert standing(holds, NOW) >= 0.75
    assert standing(void, NOW) <= -0.75


def test_a_word_may_differ_by_document() -> None:
    assert (standing("It has passed.", NOW), standing("It has passed.", NOW, of="log")) == (-1, 1)


@pytest.mark.parametrize("text", ["", "The canteen serves soup.", "It ends at 45 Jan 10:00 UTC."])
def test_what_cannot_be_read(text: str) -> None:
    assert (standing(text, NOW), amendment(text, PARAMS), read_question(text, NOW)) == (0, {}, None)


@pytest.mark.parametrize(
    ("notice", "expected"),
    [
        ("Instead of the usual 500, IA001 will hold 2,000.", {"loss_factors": {"IA001": 4}}),
        ("Clay, KY has 300 people today, and normally 1,200.", {"loss_factors": {"Clay, KY": 0.25}}),
        ("Another 900 visitors join the 300 at IA001.", {"loss_factors": {"IA001": 4}}),
        ("Exposure at IA001 is down by 80%.", {"loss_factors": {"IA001": 0.2}}),
        ("Four of the six units are tied up elsewhere.", {"resources": 2}),
        ("Just two units remain.", {"resources": 2}),
        ("Readying a shelter carries a surcharge of eight points.", {"costs": {"prepare_shelters": 16}}),
        ("Opening a shelter is 26 points cheaper.", {"costs": {"open_shelters": 9}}),
        ("The price of opening shelters has trebled.", {"costs": {"open_shelters": 105}}),
        ("Shelters take an hour and a quarter to open.", {"lead_minutes": {"open_shelters": 75}}),
        ("Opening shelters takes half an hour longer.", {"lead_minutes": {"open_shelters": 40}}),
        ("Setting up shelters is futile now.", {"withdrawn": ["prepare_shelters"]}),
    ],
)
def test_notices(notice: str, expected: Json) -> None:
    assert amendment(notice, PARAMS) == expected


def test_slots_are_found_in_any_order() -> None:
    steps = read_question(
        "In inches: on 1 January 2001, Tokyo time, between 6 am and 9:30 am, within 25 km of 33.5°S 151.0°E, "
        'what was the heaviest ten-minute rainfall total in "gauges"?',
        NOW,
    )
    assert steps
    [lookup] = steps["lookups"]
    assert (lookup["source"], lookup["variable"], lookup["units"]) == (
        "gauges",
        "precipitation_amount",
        "inch",
    )
    assert lookup["window_hours"] == pytest.approx(1 / 6)
    assert lookup["query"] == {
        "statistic": "max",
        "time": "2001-01-01T00:30:00Z",
        "hours": 3.5,
        "station": None,
        "threshold": None,
        "within": {"latitude": -33.5, "longitude": 151.0, "radius_km": 25},
    }


@pytest.mark.parametrize(
    ("wording", "operation", "order"),
    [
        ("Divide {} by {}.", "ratio", 1),
        ("What is the ratio of {} to {}?", "ratio", 1),
        ("Take {}; divide it into {}.", "ratio", -1),
        ("Give the sum of {} and {}.", "sum", 1),
        ("Take {}; add {}.", "sum", 1),
        ("Deduct {} from {}.", "difference", -1),
        ("From {}, deduct {}.", "difference", 1),
        ("By how much does {} exceed {}?", "difference", 1),
        ("Take {}; from it subtract {}.", "difference", 1),
        ("Take {}; by how much is it exceeded by {}?", "difference", -1),
    ],
)
def test_two_measurements(wording: str, operation: str, order: int) -> None:
    steps = read_question(wording.format(WIND, LATER_WIND) + " Use knots.", NOW)
    assert steps
    assert steps["operation"] == operation
    read = [(one["source"], one["query"]["statistic"], one["query"]["time"]) for one in steps["lookups"]]
    assert read[::order] == [
        ("radar", "max", "2001-01-01T09:00:00Z"),
        ("stations", "mean", "2001-01-01T10:00:00Z"),
    ]
