"""Baselines in which a language model holds the tools. They differ only in their `Manner`."""

from dataclasses import replace

from agentrun.agents.registry import AgentOptions, AgentSpec, Answer
from agentrun.controller.conversation import Conversation, Manner
from agentrun.controller.specialists import LEARNED_TRACKS, Desk, inspect
from agentrun.episode.interface import EpisodeInterface
from benchmark.contracts.base import canonical_json
from benchmark.contracts.protocol import Protocol

_OWN_NUMBERS = ("upload_polygons", "upload_distribution", "upload_decision_cards")
_ONE_REPLY = "You have no data tools. Upload your own forecast if the task needs one, then submit it."
_COLLEAGUES = tuple(
    f"You are the team's {role}. Call no tool. In three sentences, advise the lead and answer your colleagues."
    for role in ("checker of observations", "judge of forecast models", "adviser on impacts")
)


def _retrieved(episode: EpisodeInterface) -> str:
    desk, found = Desk(episode, screened=False), []
    for source in desk.play.routine(desk):
        if desk.task["track"] in LEARNED_TRACKS:
            inspect(desk, source, desk.dossier(source, 0))
        elif "variable" in desk.params:
            found.append(desk.fetch(source, desk.params["variable"]))
    fetched = [evidence for evidence in (*found, *desk.evidence.values()) if evidence]
    rows = [desk.attempt("read_rows", evidence=one["artifact"]) for one in fetched if one["form"] == "table"]
    return f"\nRetrieved: {canonical_json([*fetched, *rows])}"


def prompted(name: str, description: str, manner: Manner) -> AgentSpec:
    def make(options: AgentOptions) -> Answer:
        model, tools = options.resources["model"], options.resources["tools"]
        own = manner
        if manner.tools and options.resources.get("protocol", Protocol()).format > 1:
            own = replace(manner, tools=(*manner.tools, "upload_threat_probabilities"))
        return lambda e: Conversation(e, model, own, tools, _retrieved(e) if manner.retrieves else "").run()

    return AgentSpec(name, description, make, needs=("model",))


AGENTS = [
    prompted("model-only", "A language model with no evidence.", Manner(_ONE_REPLY, 3, _OWN_NUMBERS)),
    prompted(
        "retrieve-and-reply",
        "A language model answers from the routine sources, fetched for it.",
        Manner(_ONE_REPLY, 3, _OWN_NUMBERS, retrieves=True),
    ),
    prompted("direct-tools", "A language model calls tools, with no further advice.", Manner()),
    prompted(
        "zephyrus-direct",
        "A language model plans its calls at the start, and only mends errors.",
        Manner("First plan every call. Then carry the plan out, and change it only to mend an error."),
    ),
    prompted(
        "zephyrus-reflective",
        "A language model reflects on each result before it goes on.",
        Manner(
            advisers=("Call no tool. Say whether the last result is plausible, and what should come next.",)
        ),
    ),
    prompted("react", "A language model reasons and acts freely.", Manner("Think aloud before each call.")),
    prompted(
        "generator-auditor", "A language model plans again if the verifier objects.", Manner(audited=True)
    ),
    prompted(
        "multi-agent-chat",
        "Three language-model specialists talk before each action of a fourth.",
        Manner("You lead the team: weigh its advice, and act.", advisers=_COLLEAGUES),
    ),
]
