"""What a language model may do: choose the query, and word a result. It never sees the data."""

import json
import re
from typing import Any

from agentrun.analyst.data.selection import Data
from agentrun.analyst.engine.query import Context, Query
from agentrun.analyst.language import checker
from agentrun.analyst.language.scanning import is_chinese
from agentrun.analyst.language.vocabulary import TEMPERATURE
from agentrun.analyst.language.wording import CHINESE_LIMIT, Json, leaves

_CHOOSE = (
    "You turn a question about climate data into a query. Fill only what the user said, or what a follow-up keeps from "
    "the previous query. Never guess a place, a year or a threshold. Leave `operator` null if none of them answers it."
)
_WORD = (
    "Reword the draft in its own language, in three short sentences: conclusion, basis, uncertainty. Begin with "
    "its words up to the colon, unchanged. Keep its "
    "years, its interval and any note that it is simulated or not a forecast. "
    "Write numbers in digits. Add no number and no claim "
    f"that is not a field. In Chinese use at most {CHINESE_LIMIT} characters."
)
_MUST_KEEP = r"(start_year|end_year|low|high|_quartile|stride)$"


def choose(model: Any, question: str, data: Data, context: Context, this_year: int) -> Query:
    prompt = {
        "question": question,
        "this_year": this_year,
        "previous_query": context.query.model_dump(exclude_defaults=True) if context.query else None,
        "variables": data.variables,
        "stations": data.stations[:50],
        "models": data.models[:50],
        "scenarios": data.scenarios,
    }
    query: Query = model.fill(Query, json.dumps(prompt, ensure_ascii=False), system=_CHOOSE)
    return query


def dropped(query: Query, by_rules: Query, complete: bool) -> list[str]:
    """What the rules read in the question and a model's query lacks. With words unread, the operator is open."""
    said = by_rules.model_dump(exclude_defaults=True, exclude={"vague_change", "season", "answer_units"})
    own = query.model_dump()
    if own["start_year"] and own["start_year"] == own["end_year"]:
        own["target_year"] = own["start_year"]
    if said.get("variable") == TEMPERATURE and "temperature" in str(own["variable"]):
        del said["variable"]
    open_to_it = () if complete else ("operator", "focus", "by", "statistic", "typical")
    return [name for name, value in said.items() if name not in open_to_it and own[name] != value]


def word(model: Any, question: str, call: Json, draft: list[Any]) -> tuple[str, list[str]]:
    """The model's wording, and the objections to it."""
    template = "".join(piece.text for piece in draft)
    prompt = {"question": question, "draft": template, "fields": leaves(call["result"])}
    text = model.chat(json.dumps(prompt, ensure_ascii=False), system=_WORD).text.strip()
    found = checker.objections(text, call)
    found += [
        f"it leaves out {p.field}"
        for p in draft
        if re.search(_MUST_KEEP, p.field) and p.text.lstrip("+") not in text
    ]
    if not text.startswith(draft[0].text):
        found.append("it does not begin with what was computed")
    if call["data"]["simulated"] and not re.search("simulated|模拟", text, re.I):
        found.append("it does not say that the data is simulated")
    chinese = is_chinese(question)
    if (
        not text
        or len(text) > (CHINESE_LIMIT if chinese else 500)
        or len(re.findall(r"[。!?]|\.(?: |$)", text)) > 3
    ):
        found.append("it is not three short sentences")
    return text, found
