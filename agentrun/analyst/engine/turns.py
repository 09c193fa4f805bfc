"""`ask`: one turn, with the context that the turn before left."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from agentrun.analyst.data.selection import Data
from agentrun.analyst.engine import modelled, running
from agentrun.analyst.engine.query import Context, Query, Reply, Unclear
from agentrun.analyst.language import checker, phrases
from agentrun.analyst.language import vocabulary as words
from agentrun.analyst.language.parser import Heard, hear
from agentrun.analyst.language.scanning import is_chinese
from agentrun.analyst.language.wording import LAYERS, Json, Wording, text_of
from benchmark.contracts.errors import Refusal
from benchmark.contracts.memo import Memo
from benchmark.operators.series import CannotCompute

MAX_QUESTION = 500
_STICKY = {"variable", "place", "model", "scenario"}
_WHEN = {"start_year", "end_year", "last_years", "months", "season", "days", "dates"}
_OWN_TO_OPERATOR = {
    "statistic",
    "focus",
    "percentile",
    "return_period",
    "vague_change",
    "by",
    "length",
    "typical",
}
_OWN_TO_OPERATOR |= {"ranks", "day_count", "against_mean", "sides", "other_variable", "other_place"}
_THRESHOLD = {"threshold", "threshold_units", "comparison", "conditions"}
_SKIPPABLE = ("words", "unused", "unknown_place")
_BARE_NUMBER = {"threshold": "above {}", "percentile": "p{}", "return_period": "{}-year"}
_calls: Memo[Json] = Memo(512)


def _names(keys: Any, chinese: bool) -> list[str]:
    return [phrases.NAMES[key][chinese] if key in phrases.NAMES else str(key) for key in keys]


def _refused(reason: str, context: Context, **facts: Any) -> Reply:
    if reason == "too_short" and facts["needed"] == 1:
        reason = "incomplete"
    facts |= {key: ", ".join(_names(facts[key], context.chinese)) for key in ("held",) if key in facts}
    facts |= {key: _names([facts[key]], context.chinese)[0] for key in ("variable",) if key in facts}
    return Reply(
        status="refused", answer=phrases.REFUSALS[reason][context.chinese].format(**facts), context=context
    )


def _invalid(error: ValidationError, context: Context) -> Reply:
    fault = error.errors()[0]
    return _refused("invalid", context, cause=" ".join([*map(str, fault["loc"][:1]), fault["msg"]]))


def _clarify(doubt: Unclear, query: Query, context: Context, data: Data) -> Reply:
    zh, options = context.chinese, doubt.options
    options = phrases.OPTIONS[options][zh] if isinstance(options, str) else _names(options, zh)
    if "place" in doubt.kind and not options:
        options = [*data.stations[:8], phrases.NAMES["everywhere"][zh]]
    if doubt.kind in _SKIPPABLE and query.operator:
        options = [*options, *phrases.OPTIONS["go on"][zh]]
    answer = phrases.QUESTIONS[doubt.kind][zh].format(words=_names([doubt.words], zh)[0])
    pending = f"units:{doubt.words}" if doubt.kind == "units" else doubt.kind
    context = context.model_copy(update={"query": query, "pending": pending})
    return Reply(status="clarify", answer=answer, options=options[:50], context=context)


def _other_end(slots: dict[str, Any], earlier: dict[str, Any]) -> None:
    """After "the wettest month", "and the driest?" is of months too."""
    if earlier["focus"] in ("highest", "lowest") and slots.get("focus") in ("maximum", "minimum"):
        slots |= {
            "operator": earlier["operator"],
            "focus": "highest" if slots["focus"] == "maximum" else "lowest",
        }


def _merged(heard: Heard, context: Context) -> Query:
    """A follow-up keeps everything. A new question keeps the variable, the place, the model and the scenario."""
    slots, scan = dict(heard.slots), heard.scan
    earlier = context.query.model_dump() if context.query else {}
    whole = bool(heard.variables and (scan.peek("time") or "threshold" in slots) and not context.pending)
    follows = (
        ("operator" not in slots and not whole) or scan.has(words.FOLLOW_UP) or context.pending == "operator"
    )
    if follows and earlier.get("operator") in ("rank", "describe") and not scan.peek("noun"):
        _other_end(slots, earlier)
    follows = follows or bool(
        context.pending and slots["operator"] == earlier.get("operator") and not heard.variables
    )
    follows = follows or slots.keys() == {"operator", "base_start_year", "base_end_year"}
    keep = set(earlier) if follows else _STICKY | (_WHEN if scan.has(words.REFERS_BACK) else set())
    if slots.get("operator", earlier.get("operator")) != earlier.get("operator"):
        keep -= _OWN_TO_OPERATOR | _THRESHOLD
    elif (
        earlier.get("operator") == "compare"
        and "sides" not in slots
        and slots.keys() & {"target_year", "months"}
    ):
        slots["sides"] = tuple({k: v for k, v in side.items() if k not in slots} for side in earlier["sides"])
    if context.pending in _SKIPPABLE and "operator" in slots and not scan.has(words.FOLLOW_UP):
        keep &= _STICKY
    if "unknown_place" in context.pending and not follows:
        keep -= {"place"}
    if slots.get("operator") == "analogues" and earlier.get("target_year") and not earlier.get("future"):
        keep |= {"target_year", "months", "season"}
    if heard.variables and context.pending == "second":
        slots["other_variable"] = heard.variables[-1]
    elif heard.variables:
        slots |= {"variable": heard.variables[0], "other_variable": (*heard.variables, None)[1]}
        keep -= (
            {"answer_units", "threshold", "threshold_units"}
            if context.pending != "variable"
            and heard.variables[0] != earlier.get("variable")
            and not context.pending
            else set()
        )
    if heard.places:
        slots |= {"place": heard.places[0], "other_place": (*heard.places, None)[1]}
    if scan.peek("future") or heard.slots.keys() & {"start_year"}:
        slots["future"] = bool(scan.peek("future")) or bool(context.pending and earlier.get("future"))
    if slots.get("operator") == "extrapolation" and scan.has(words.REFERS_BACK) and slots.get("target_year"):
        slots = {key: value for key, value in slots.items() if value is not None or key not in _WHEN}
    merged = {key: value for key, value in earlier.items() if key in keep} | slots
    if not merged.get("operator"):
        dated = scan.peek("time") or merged.get("target_year") or merged.get("future")
        merged["operator"] = "threshold_count" if "threshold" in slots else "describe" if dated else None
    return Query(**merged)


def _doubts(heard: Heard, query: Query, data: Data) -> None:
    if heard.doubt:
        raise Unclear(
            heard.doubt[0], "past" if heard.doubt[0] == "period" else heard.doubt[2], heard.doubt[1]
        )
    paired = query.operator in ("correlation", "analogues")
    if len(heard.places) > 1 + paired:
        raise Unclear("place", heard.places)
    if len(heard.variables) > 1 + paired:
        raise Unclear("variable", [running.variable_for(name, query, data) for name in heard.variables])
    if query.place is None and heard.scan.peek("vague place") and len(data.stations) > 1 and not query.sides:
        raise Unclear("place")


def _answered(call: Json, context: Context, layer: str = "") -> Reply:
    wording = Wording(call, context.chinese)
    layers = wording.layers()
    shown = LAYERS if layer == "all" else (layer,)
    pieces = (
        [p for name in shown for p in (*layers[name], *wording.fill(" "))][:-1] if layer else wording.answer()
    )
    if faults := checker.objections(text_of(pieces), call, whole_answer=not layer):
        return _refused("invalid", context, cause="; ".join(faults))
    context = context.model_copy(update={"call": call, "pending": "", "computed": wording.heading})
    return Reply(
        status="answered", answer=text_of(pieces), pieces=pieces, calls=[call], layers=layers, context=context
    )


def answer_query(
    query: Query, data: Data, context: Context, this_year: int, check: Callable[[], None] = lambda: None
) -> Reply:
    """Runs a query that is already understood, as a report or a watch does."""
    try:
        check()
        key = (data.key, query, tuple(sorted(context.units.items())), this_year, context.chinese)
        call = _calls.get(key, lambda: running.run(query, data, context.units, this_year, context.chinese))
    except Unclear as doubt:
        return _clarify(doubt, query, context, data)
    except CannotCompute as refusal:
        return _refused(refusal.reason, context.model_copy(update={"pending": ""}), **refusal.facts)
    except ValidationError as error:
        return _invalid(error, context)
    return _answered(call, context.model_copy(update={"query": query}))


def _by_rules(heard: Heard, data: Data, context: Context, this_year: int) -> Reply:
    if not (heard.slots or heard.variables or heard.places or heard.units):
        if not (heard.doubt and (context.pending or heard.scan.has(words.FOLLOW_UP)) and context.query):
            return _refused("outside", context)
    elif (
        not (heard.variables or heard.places or heard.scan.peek("time") or context.query)
        and heard.slots.get("operator") == "describe"
    ):
        about_data = (
            r"data|average|mean|summar|describe|overview|statistic|est\b|max|min|数据|平均|概|描述|最"
        )
        if len(heard.slots) == 1 and not heard.scan.has(about_data):
            return _refused("outside", context)
    try:
        query = _merged(heard, context)
    except ValidationError as error:
        return _invalid(error, context)
    declares = heard.scan.has(
        r"\bunits? (is|are)|(data|values|file) (is|are) in|单位[是为]"
    ) or heard.units in ("K", "kg m-2 s-1", "mm/day")
    if heard.units and not declares and not context.pending.startswith("units"):
        query = query.model_copy(update={"answer_units": heard.units})
    reply = answer_query(query, data, context, this_year, lambda: _doubts(heard, query, data))
    if (
        heard.units
        and reply.context.pending.startswith("units")
        and (declares or context.pending.startswith("units"))
    ):
        units = context.units | {reply.context.pending.partition(":")[2]: heard.units}
        return answer_query(query, data, context.model_copy(update={"units": units}), this_year)
    return reply


def ask(
    question: str,
    data: Data,
    context: Context | None = None,
    *,
    model: Any = None,
    this_year: int | None = None,
) -> Reply:
    """`model` is a language model from `agentrun.llm`, or None for the rules alone."""
    question, context, this_year = question.strip(), context or Context(), this_year or datetime.now(UTC).year
    if not question or len(question) > MAX_QUESTION or "\0" in question:
        raise Refusal(f"a question must have 1 to {MAX_QUESTION} characters of text")
    if is_chinese(question) or not (context.pending or len(question.split()) < 2):
        context = context.model_copy(update={"chinese": is_chinese(question)})
    if context.pending in _BARE_NUMBER and re.fullmatch(r"-?[\d.]+", question):
        sign = context.query.comparison if context.query else ">"
        question = _BARE_NUMBER[context.pending].replace("above", sign).format(question)
    if context.pending in _SKIPPABLE and context.query and re.search(words.GO_ON, question, re.I):
        return answer_query(context.query, data, context, this_year)
    if context.pending.startswith("units") and context.query and re.fullmatch(r"0\.1 ?\D{1,9}", question):
        units = context.units | {context.pending.partition(":")[2]: question}
        return answer_query(context.query, data, context.model_copy(update={"units": units}), this_year)
    heard = hear(question, data, this_year)
    layer = next((name for name, pattern in words.LAYERS.items() if heard.scan.has(pattern)), "")
    if layer and not (heard.variables or heard.places or heard.slots.keys() - {"operator", "vague_change"}):
        return _answered(context.call, context, layer) if context.call else _refused("no_answer", context)
    if heard.scan.has(words.OUTSIDE):
        return _refused("outside", context)
    if model is None:
        return _by_rules(heard, data, context, this_year)
    return _with_model(model, question, heard, data, context, this_year)


def _with_model(
    model: Any, question: str, heard: Heard, data: Data, context: Context, this_year: int
) -> Reply:
    from agentrun.llm import BadReply

    reply, faults = _by_rules(heard, data, context, this_year), []
    try:
        query = None if context.pending else modelled.choose(model, question, data, context, this_year)
        if query and query.operator:
            if lost := modelled.dropped(query, _merged(heard, Context()), not heard.doubt):
                faults = [f"its query leaves out or changes the question's {', '.join(lost)}"]
            elif (own := answer_query(query, data, context, this_year)).status != "refused":
                reply = own
    except (BadReply, Refusal, ValidationError) as error:
        return reply.model_copy(update={"objections": [f"the language model failed: {error}"]})
    if faults:
        return reply.model_copy(update={"objections": faults})
    if reply.status != "answered":
        return reply
    try:
        text, faults = modelled.word(model, question, reply.calls[0], reply.pieces)
    except (BadReply, Refusal) as error:
        text, faults = "", [f"the language model failed: {error}"]
    if faults:
        return reply.model_copy(update={"objections": faults})
    return reply.model_copy(
        update={"answer": text, "pieces": checker.linked(text, reply.calls[0]), "worded_by": "model"}
    )
