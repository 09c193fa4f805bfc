"""The keyword reader, on texts of the training split."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from agentrun.agents import keywords

NOW = "1980-06-01T12:00:00Z"
PARAMS = {
    "threats": [{"place": "Burt, NE"}],
    "maker": {"resources": 6, "options": [{"action": "open_shelters", "cost": 35.0}]},
}


def hand_with(texts):
    return SimpleNamespace(
        task={"decision_time": NOW},
        params=PARAMS,
        sources=dict.fromkeys([*texts, "radar", "regional-radar"]),
        fetch=lambda source, _: {"texts": [{"text": texts[source]}]},
    )


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("We can confirm that this is no false alarm.", 1),
        ("It is not true that this is a false alarm.", 1),
        ("We were wrong to deny that the attempt to cancel it succeeded.", -1),
        ("Update: it applies from 03 Jun 09:00 UTC until further notice.", -1),
        ("Update: service is normal from 03 Jun 09:00 UTC.", 1),
        ("Words that it has never seen.", 0),
    ],
)
def test_a_note_is_read_by_its_clause_its_denial_and_its_date(note, expected):
    assert keywords.belief(note, datetime(1980, 6, 1, 12, tzinfo=UTC)) == expected


def test_a_note_is_tied_to_its_source_by_the_ticket():
    board = (
        "#1111 An azimuth offset is suspected in radar.\n"
        "#2222 An azimuth offset is suspected in regional-radar.\n"
        "#2222 Update: it has come back.\n"
        "#1111 Update: it has gone away."
    )
    assert keywords.suspicion(hand_with({"status": board})) == {"radar": -1, "regional-radar": 1}


@pytest.mark.parametrize(
    ("notice", "expected"),
    [
        (
            "A strike makes it 220 people at Burt, NE, against an ordinary 1,100.",
            {"loss_factors": {"Burt, NE": 0.2}},
        ),
        ("Sickness has taken four of our six units of staff.", {"resources": 2}),
        ("The cost of opening shelters goes from 35 to 70 points.", {"costs": {"open_shelters": 70}}),
        ("Allow two hours before opening shelters does any good.", {"lead_minutes": {"open_shelters": 120}}),
        ("Our partners no longer act on opening shelters.", {"withdrawn": ["open_shelters"]}),
    ],
)
def test_only_an_upheld_notice_amends_the_terms(notice, expected):
    for note, amended in (("it binds us", [expected]), ("it has been withdrawn", [])):
        hand = hand_with({"notices": f"Notice 101. {notice}", "duty-log": f"Notice 101. Update: {note}."})
        assert keywords.notices(hand) == amended
