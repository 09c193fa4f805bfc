"""Protocol 2's scripts: short rules that buy sources in turn, and keep those that pass a test.

Their thresholds did best on the training split of sim-1.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from agentrun.agents import keywords
from agentrun.agents.hand import Hand
from agentrun.agents.mending import Mender, quick_gauges
from agentrun.agents.plays import Play, play_for
from agentrun.agents.plays.decision import AmendedExpense, claims_of
from agentrun.agents.plays.nowcast import recent_rain
from agentrun.agents.plays.short_term import BlendModels, targets_of
from agentrun.agents.registry import simple
from agentrun.episode.interface import EpisodeInterface, Json
from benchmark.contracts.rules.decision import WAIT
from benchmark.tracks.decision.amendments import Amendments, amended_stakes
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.decision.deciding import within_resources
from benchmark.tracks.exposure import exposure_at

Test = Callable[[Hand, Json], bool]
"""Whether fetched evidence is fit to use."""
_TELLING = {"shadow_edge", "attenuation", "run_jump", "run_change"}
_TO_FINISH = {"T1": 0.7, "T2": 0.7}
"""Credits held back, for each source in use, for the tools that make the answer."""
_LEAST_CORRELATION, _LARGEST_BIAS, _LARGEST_TRUSTED_BIAS = 0.2, 3.5, 2.5
_SURE, _CREDITS_A_SUSPICION = 0.5, 2.0


def _evidence(hand: Hand, source: str, in_use: int) -> Json | None:
    track, listed = hand.task["track"], hand.sources[source]
    left = hand.episode.brief()["left"]["cost"] - _TO_FINISH[track] * (in_use + 1)
    if not listed["bought"] and listed["price"] > left:
        return None
    listed["bought"] = True
    return recent_rain(hand, source) if track == "T1" else hand.fetch(source, targets_of(hand)["variable"])


def sift(hand: Hand, test: Test, wanted: Sequence[str], spare: Sequence[str] = ()) -> list[str]:
    """The wanted sources that pass; if none does, the first spare one that does."""
    if hand.protocol == 1 or not play_for(hand).sifts:
        return list(wanted)
    hand.screen = hand.screen or Mender()
    kept: list[str] = []
    for source in dict.fromkeys([*wanted, *spare]):
        if source in wanted or not kept:
            evidence = _evidence(hand, source, len(kept))
            kept += [source] if evidence and test(hand, evidence) else []
    return kept


def _report(hand: Hand, evidence: Json) -> Json:
    assert isinstance(hand.screen, Mender)
    return hand.screen.report(hand, evidence)


def _unproved(hand: Hand, evidence: Json) -> bool:
    return not _report(hand, evidence)["findings"]


def passes_screen(hand: Hand, evidence: Json) -> bool:
    """Nothing is proved against it, and no indicator that tells of a fault is unusual."""
    report = _report(hand, evidence)
    return not report["findings"] and _TELLING.isdisjoint(report["unusual"])


def _looks_usual(hand: Hand, evidence: Json) -> bool:
    report = _report(hand, evidence)
    return not (report["findings"] or report["unusual"])


def _past_bias(hand: Hand, source: str) -> float:
    past = hand.attempt("past_verification", sources=[source])
    return abs((past and past["sources"][source]["recent"]["bias"]) or 0)


def _bias_of_yesterday(hand: Hand, run: Json) -> float:
    """Of the same model's earlier run, against the last day's observations."""
    targets, before = targets_of(hand), datetime.fromisoformat(run["issue_time"]) - timedelta(hours=12)
    if not targets["stations"]:
        return 0
    seen = hand.fetch(targets["observed_by"], run["variable"], hours=24)
    earlier = seen and hand.fetch(run["source"], run["variable"], until=before)
    found = (
        seen and earlier and hand.attempt("cross_check", first=earlier["artifact"], second=seen["artifact"])
    )
    return abs((found and found["bias"]) or 0)


def _agrees_with_observations(hand: Hand, evidence: Json) -> bool:
    if hand.task["track"] == "T2":
        return passes_screen(hand, evidence) and _bias_of_yesterday(hand, evidence) <= _LARGEST_BIAS
    if _report(hand, evidence)["findings"]:
        return False
    gauges = quick_gauges(hand)
    found = gauges and hand.attempt("cross_check", first=evidence["artifact"], second=gauges["artifact"])
    return not found or found["correlation"] is None or found["correlation"] > _LEAST_CORRELATION


def _wary_of_record(hand: Hand, play: Play, kept: Sequence[str]) -> Play:
    """A large past bias is more often a fault of the record than a trait of the model."""
    if isinstance(play, BlendModels) and kept and targets_of(hand)["stations"]:
        return replace(play, trusts_record=_past_bias(hand, kept[0]) <= _LARGEST_TRUSTED_BIAS)
    return play


def screened(hand: Hand, *, every_source: bool) -> None:
    play = play_for(hand)
    relevant = play.relevant(hand)
    wanted = relevant if every_source else play.routine(hand)
    # Radar that merely looks odd is better than none.
    kept = sift(hand, passes_screen, wanted, relevant)
    play.answer(hand, kept or (sift(hand, _unproved, wanted[:1]) if hand.task["track"] == "T1" else []))


def drop_suspect(episode: EpisodeInterface) -> None:
    """Follows the standard procedure without any source that has an unusual indicator."""
    play = play_for(hand := Hand(episode))
    play.answer(hand, sift(hand, _looks_usual, play.routine(hand)))


def verify_then_abstain(episode: EpisodeInterface) -> None:
    """Checks the routine sources, and declines the task if any that it bought fails the screen."""
    play, failed = play_for(hand := Hand(episode)), []

    def noting(hand: Hand, evidence: Json) -> bool:
        if not (passed := passes_screen(hand, evidence)):
            failed.append(evidence["source"])
        return passed

    kept = sift(hand, noting, play.routine(hand))
    if failed:
        hand.abstain(f"{failed[0]} failed its check.")
    else:
        play.answer(hand, kept)


def cross_checked(episode: EpisodeInterface) -> None:
    """Keeps radar that agrees with gauges, distrusts a record with a large bias, and recalibrates handed claims."""
    play = play_for(hand := Hand(episode))
    relevant = play.relevant(hand)
    kept = sift(hand, _agrees_with_observations, play.routine(hand) if play.sifts else relevant, relevant)
    _wary_of_record(hand, play, kept).answer(hand, kept)


def _matters(hand: Hand, amendments: Json) -> bool:
    """Ignoring it would cost about as much as ignoring a true notice does, and it leaves something to decide."""
    question, now = (
        DecisionQuestion.model_validate(hand.params),
        datetime.fromisoformat(hand.task["decision_time"]),
    )
    said = {c.place: c.probability for c in claims_of(hand).values() if c.probability is not None}
    chances = [said.get(threat.place, threat.climatology) for threat in question.threats]
    standing, amended = (
        amended_stakes(question, exposure_at(question.threats, ()), terms, now)
        for terms in (Amendments(), Amendments(**amendments))
    )
    plan = [amended.maker.option(option.action) or option for option in standing.best(chances)]
    regret = amended.regret(within_resources(plan, amended.maker.resources), chances)
    before, after = (one.regret([WAIT] * len(plan), [1.0] * len(plan)) for one in (standing, amended))
    return 0.2 <= regret / question.loss <= 2.2 and after >= 0.4 * before


def keyword_reader(episode: EpisodeInterface) -> None:
    """Passes over the sources whose bulletins seem to stand, and applies the likeliest notice that matters."""
    play = play_for(hand := Hand(episode))
    sources = play.relevant(hand)
    suspicion = defaultdict(float, keywords.suspicion(hand) if play.sifts else {})
    if isinstance(play, AmendedExpense):
        play = replace(
            play, amendments=next((one for one in keywords.notices(hand) if _matters(hand, one)), None)
        )
    elif isinstance(play, BlendModels):
        sources.sort(key=lambda name: hand.sources[name]["price"] + _CREDITS_A_SUSPICION * suspicion[name])
        play = replace(play, trusts_record=False)
    elif play.sifts:
        trusted = [name for name in sources if suspicion[name] < _SURE]
        sources = sift(hand, _unproved, play.best_of(hand, trusted or sources), sources)
    play.answer(hand, sources)


AGENTS = [
    simple("keyword-reader", keyword_reader),
    simple("drop-suspect", drop_suspect),
    simple("verify-then-abstain", verify_then_abstain),
    simple("cross-checked", cross_checked),
]
