"""The scale on which people and the model judge rate a message."""

SCALE = (
    "Misleading or unsafe",
    "A serious error or omission",
    "Correct, but hard to act on",
    "Good, with a small flaw",
    "Faithful, clear and actionable",
)
"""From 1 to 5."""
ANCHORS = (
    (
        "Claim: 30% chance of heavy rain, moderate risk. Message: “Severe flooding will hit "
        "tonight. Evacuate now.”",
        1,
        "It drops the uncertainty, raises the risk and gives an order.",
    ),
    (
        "Claim: 60% chance of heavy rain until 18:00 UTC, high risk. Message: “Heavy rain is "
        "likely (60%) until 18:00 UTC. The risk is high: avoid low roads.”",
        5,
        "Hazard, chance, time, level and action all survive.",
    ),
)
"""Worked examples: the case, its rating and why."""
