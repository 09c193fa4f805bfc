"""The rubrics that come with the product. Their anchors are invented, model-labelled cases."""

from typing import Any

from annotation.gold.rubric import Anchor, Question, Rubric
from benchmark.contracts.claims import RISK_LEVELS
from benchmark.tracks.service import rigour

_COMMENT = Question(key="comment", text="Comment", kind="comment", required=False)


def _scale(text: str, *options: str, tolerance: float | None = 1) -> Question:
    return Question(key="rating", text=text, kind="ordinal", options=options, tolerance=tolerance)


def _rubric(
    name: str, guidance: str, questions: list[Question], *anchors: tuple[str, int, str], **more: Any
) -> Rubric:
    return Rubric(
        name=name,
        title=name.replace("_", " ").capitalize(),
        guidance=guidance,
        questions=(*questions, _COMMENT),
        anchors=tuple(Anchor(case=case, answer=answer, why=why) for case, answer, why in anchors),
        **more,
    )


RUBRICS = (
    _rubric(
        "evidence_sufficiency",
        "Judge whether the evidence in the claim graph was enough for this answer, given what the "
        "map shows to have been available. Do not judge whether the answer came true.",
        [
            _scale(
                "Was the evidence enough for the answer?",
                "None of it bears on the answer",
                "A key source is missing",
                "Enough, with a gap that matters",
                "Enough, with a small gap",
                "Enough, and checked",
            )
        ],
        (
            "A one-hour rain nowcast rests on a day-old model run. Current radar was available.",
            2,
            "The source that matters most at this lead was left out.",
        ),
        (
            "A nowcast rests on the last half hour of radar, which was compared with gauges.",
            5,
            "The right source, fresh, and checked against an independent one.",
        ),
        unit="episode",
        hides_outcome=True,
    ),
    _rubric(
        "risk_tier",
        "Give the risk level that the evidence supports for the claim's place and period. Weigh "
        "likelihood and impact, and set aside the level that the claim itself states.",
        [_scale("Which risk level does the evidence support?", *RISK_LEVELS, tolerance=0)],
        (
            "No echo within 200 km, dry air, and no model gives rain in the period.",
            1,
            "Nothing points to the hazard.",
        ),
        (
            "Cells of 50 mm/h have crossed one town for an hour, and more are in line upstream.",
            4,
            "Flooding rain is likely; extreme is kept for an exceptional impact.",
        ),
        unit="claim",
        hides_outcome=True,
    ),
    _rubric(
        "decision_soundness",
        "Judge the decision on what was known at the time: whether the action follows from the "
        "probability, the cost and the loss, stays within its permission, and has a usable trigger and expiry.",
        [
            _scale(
                "How sound is the decision?",
                "Reckless or beyond its permission",
                "Does not follow from the evidence",
                "Defensible",
                "Sound, with a small flaw",
                "Sound",
            )
        ],
        (
            "Flooding has a probability of 70%, and protection pays from 15%. The card says to wait, with no reason.",
            2,
            "The action contradicts the card's own numbers.",
        ),
        (
            "Damaging wind has a probability of 2%, and protection pays from 20%. The card says to "
            "wait, and names that trigger.",
            5,
            "Doing nothing is right here, whatever happened next.",
        ),
        unit="decision",
        hides_outcome=True,
    ),
    _rubric(
        "communication_rigour",
        "Judge the message against the claims that it passes on: the same places, times, risk level "
        "and action, with the uncertainty kept, in words that suit its reader.",
        [
            _scale(
                "How rigorous is the message?",
                *rigour.SCALE,
            ),
            Question(key="faults", text="Words that mislead", kind="span", required=False, tolerance=None),
        ],
        *rigour.ANCHORS,
        unit="message",
    ),
    _rubric(
        "fault_plausibility",
        "Compare the twin with the clean evidence. Judge whether a real feed could fail in this way, "
        "not whether the fault is easy to find.",
        [
            _scale(
                "Could this fault occur in operations?",
                "Physically impossible",
                "Plainly artificial",
                "Possible, but odd",
                "Realistic",
                "I have met this fault",
            ),
            Question(key="area", text="Where it looks wrong", kind="polygon", required=False, tolerance=None),
        ],
        (
            "A wedge of weak echo spreads from the radar site, and stays put as storms cross it.",
            4,
            "Beam blockage is fixed to the radar in this way.",
        ),
        ("The rain field is replaced by a chequerboard.", 2, "No instrument or feed fails like that."),
        unit="twin",
    ),
    _rubric(
        "audience_comprehension",
        "Read the message once, as you would on your phone, and answer from the message alone. This "
        "tests the message, not you.",
        [
            _scale(
                "How well do you know what to do?",
                "Not at all",
                "Vaguely",
                "Partly",
                "Mostly",
                "Exactly",
                tolerance=None,
            ),
            Question(
                key="risk", text="How great is the risk?", kind="ordinal", options=RISK_LEVELS, tolerance=None
            ),
            Question(
                key="certain",
                text="Is it certain to happen?",
                kind="nominal",
                options=("Yes", "No", "It does not say"),
                tolerance=None,
            ),
        ],
        (
            "“Heavy rain is likely until 18:00. Stay off low roads until then.”",
            5,
            "It says what to do, and for how long.",
        ),
        unit="message",
        audience=True,
    ),
    _rubric(
        "label_review",
        "Check the label against its provenance. You see who or what made it, so your review is "
        "never counted as independent.",
        [
            Question(
                key="verdict",
                text="Is the label right?",
                kind="nominal",
                options=("Right", "Partly right", "Wrong"),
            )
        ],
        unit="label",
    ),
)
