"""Fills the phrases from a call, so that each number is a link to the field it came from."""

import re
from typing import Any

from agentrun.analyst.language import phrases
from agentrun.analyst.language.times import MONTHS
from benchmark.contracts.base import Record

CHINESE_LIMIT = 100
LAYERS = ("source", "method", "uncertainty", "comparison")
Json = dict[str, Any]


class Piece(Record):
    text: str
    field: str = ""
    """For a number: its path in the call, such as `result.slope_per_decade`."""


def text_of(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def leaves(value: Any, path: str = "") -> Json:
    """A call's scalar fields by path, without the points of its chart."""
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        inner = (
            leaves(item, f"{path}.{key}".lstrip("."))
            for key, item in items
            if key not in ("series", "curve", "pairs")
        )
        return {key: leaf for found in inner for key, leaf in found.items()}
    return {} if value is None else {path: value}


def figure(value: float, name: str = "") -> str:
    if value == int(value):
        return str(int(value))
    size = abs(value)
    digits = 0 if size >= 2000 else 1 if size >= 10 or "percent" in name else 2 if size >= 0.1 else 3
    return f"{value:.{digits}f}"


class Wording:
    def __init__(self, call: Json, chinese: bool) -> None:
        self.call, self.chinese, self.fields = call, chinese, leaves(call)
        self.args, self.result, self.data = call["arguments"], call["result"], call["data"]

    def name(self, key: str) -> str:
        return phrases.NAMES[key][self.chinese]

    def _unit(self, units: str) -> str:
        return phrases.UNITS.get(units, (units, units))[self.chinese]

    def _subject(self) -> str:
        months, what = self.args["months"], self.name(self.args["variable"])
        if self.args["statistic"] == "count" and self.call["operator"] != "threshold_count":
            what = self.name("count").format(what + ("{condition}" if self.chinese else " {condition}"))
        elif self.args["statistic"] in ("max", "min") and self.call["operator"] != "return_level":
            what = self.name(self.args["statistic"]).format(what)
        names = phrases.CHINESE_MONTHS if self.chinese else MONTHS
        season = (
            "–".join(dict.fromkeys((names[months[0] - 1], names[months[-1] - 1]))) if len(months) < 12 else ""
        )
        if len(months) == 3 and months[0] in phrases.SEASONS:
            season = phrases.SEASONS[months[0]][self.chinese] if not self.data["southern"] else season
        if self.chinese:
            return "{place_name}" + season + what
        return (
            f"{what} in {season}" if season and what.startswith("the ") else f"{season} {what}".strip()
        ) + " for {place_name}"

    def _medians(self) -> str:
        count = len(self.result["scenarios"])
        one = "{#.median}{u}" if self.chinese else "{#.median} {u}"
        if count == 1 and self.result["scenarios"][0]["median_percent"] is not None:
            one += "（{#.median_percent}%）" if self.chinese else " ({#.median_percent}%)"
        if self.result["scenarios"][0]["scenario"]:
            one = "{#.scenario} " + one if self.chinese else one + " under {#.scenario}"
        shown = sorted({0, count - 1}) if self.chinese else range(count)
        return ("、" if self.chinese else ", ").join(one.replace("#", f"scenarios.{n}") for n in shown)

    def _phrase(self, key: str) -> str | None:
        args, result, zh = self.args, self.result, self.chinese
        match key:
            case "subject":
                return self._subject()
            case "u":
                return self._unit(result.get("converted", result)["units"])
            case "direction":
                return self.name(result["direction"])
            case "step":
                return self.name(self.data["step"])
            case "verdict":
                return self.name("significant" if result["significant"] else "insignificant")
            case "span":
                single = result["start_year"] == result["end_year"]
                return ("{start_year}" if single else "{start_year}–{end_year}") + "年" * zh
            case "percent":
                return (
                    ""
                    if result["anomaly_percent"] is None
                    else (" ({anomaly_percent}%)", "（{anomaly_percent}%）")[zh]
                )
            case "condition":
                parts = (
                    self.name(args["comparison"]),
                    "{stated_threshold}",
                    self._unit(args["stated_units"]),
                )
                return ("" if zh else " ").join(parts)
            case "other":
                elsewhere = "{other_place_name}" if "arguments.other_place_name" in self.fields else ""
                what = self.name(args["other_variable"] or args["variable"])
                return elsewhere + what if zh else what + (f" for {elsewhere}" if elsewhere else "")
            case "also":
                return (" and {other}", "和{other}")[zh] if args["other_variable"] else ""
            case "a_year":
                total = args["statistic"] == "total"
                return ((" a year", "年均") if len(args["months"]) == 12 else (" in total", "平均总量"))[
                    zh
                ] * total
            case "medians":
                return self._medians()
            case "under":
                return " under {scenarios.-1.scenario}" * (len(result["scenarios"]) > 1)
        return None

    def _field(self, key: str) -> list[Piece]:
        name = {"slope_size": "slope_per_decade"}.get(key, key).replace(
            ".-1.", f".{len(self.result.get('scenarios', ())) - 1}."
        )
        if key.endswith("est_quartile"):
            pick, end = (min, "lower_quartile") if key.startswith("low") else (max, "upper_quartile")
            spreads = self.result["scenarios"]
            name = f"scenarios.{spreads.index(pick(spreads, key=lambda spread: spread[end]))}.{end}"
        if key == "files":
            return [Piece(text=", ".join(self.data["files"][:6]) + "…" * (len(self.data["files"]) > 6))]
        path = next(
            p
            for root in ("result.converted", "result", "arguments", "data")
            if (p := f"{root}.{name}") in self.fields
        )
        value = self.fields[path]
        if isinstance(value, str):
            return [Piece(text=value, field=path if "date" in name else "")]
        if name.startswith("p_value"):
            sign, text = ("<", "0.001") if value < 0.001 else ("=", f"{value:.3f}")
            return [Piece(text=sign if self.chinese else f"{sign} "), Piece(text=text, field=path)]
        signed = re.search(r"^anomaly|scenarios\.\d+\.median", name) and value > 0
        return [
            Piece(
                text="+" * bool(signed) + figure(abs(value) if key == "slope_size" else value, name),
                field=path,
            )
        ]

    def fill(self, template: str) -> list[Piece]:
        pieces = []
        for position, part in enumerate(re.split(r"\{([\w.\-]+)\}", template)):
            if position % 2 == 0:
                pieces += [Piece(text=part)] if part else []
            else:
                pieces += self._field(part) if (phrase := self._phrase(part)) is None else self.fill(phrase)
        return pieces

    def _kind(self) -> str:
        operator, years = self.call["operator"], self.result["years"]
        if operator == "describe":
            focus = self.args["focus"]
            if focus in ("maximum", "minimum"):
                return str(focus)
            return "mean_short" if not years else "one_year" if years == 1 else focus or "mean"
        if operator == "multi_model" and self.chinese and len(self.result["scenarios"]) > 1:
            return "multi_model_brief"
        if operator == "threshold_count" and years < 2:
            return "threshold_count_one_year" if years else "threshold_count_short"
        return str(operator)

    def _sentences(self) -> list[str]:
        first, basis, doubt = (pair[self.chinese] for pair in phrases.ANSWERS[self._kind()])
        pooled = self.data["models"] > 1 and self.call["operator"] != "multi_model"
        for note, applies in (
            ("model_mean", pooled),
            ("coarse", self.data["stride"] > 1),
            ("simulated", self.data["simulated"]),
        ):
            basis += phrases.NOTES[note][self.chinese] * applies
        if self.data["origin"] and not self.chinese and self.call["operator"] != "multi_model":
            basis += " ({origin})"
        if self.data["projection"]:
            doubt = re.sub("; this is a stat.*|，并非预报", "", doubt) + phrases.PROJECTION[self.chinese]
        return [first, basis, doubt]

    def _prose(self, sentences: list[str]) -> list[Piece]:
        pieces = self.fill("。".join(sentences) + "。" if self.chinese else ". ".join(sentences) + ".")
        return [
            pieces[0].model_copy(update={"text": pieces[0].text[:1].upper() + pieces[0].text[1:]}),
            *pieces[1:],
        ]

    def answer(self) -> list[Piece]:
        sentences = self._sentences()
        for long, short in (
            ("", ""),
            ("，剔除{years_left_out}年", ""),
            ("的{years}个完整年", ""),
            ("（p{p_value}）", ""),
        ):
            sentences = [sentence.replace(long, short) for sentence in sentences]
            pieces = self._prose(sentences)
            if not self.chinese or (excess := len(text_of(pieces)) - CHINESE_LIMIT) <= 0:
                return pieces
        place = self.args["place_name"]
        cut = Piece(text=place[: max(len(place) - excess - 1, 2)].rstrip("0123456789.- ") + "…")
        return [cut if piece.text.casefold() == place.casefold() else piece for piece in pieces]

    def layers(self) -> dict[str, list[Piece]]:
        zh, operator, result = self.chinese, self.call["operator"], self.result
        optional = {key: self.data[key] for key in ("models", "derived", "outline")}
        source = "".join(pair[zh] for key, pair in phrases.SOURCE.items() if optional.get(key, True))
        compared = {key: pair[zh] for key, pair in phrases.COMPARISONS.items()}
        if operator == "multi_model":
            comparison = "".join(
                compared["scenario"].replace("#", f"scenarios.{n}") for n in range(len(result["scenarios"]))
            )
        elif operator == "anomaly":
            comparison = compared["base"] + compared["rank"] * bool(result["rank"])
        else:
            comparison = compared["none" if result["early_mean"] is None else "ends"]
            comparison = (
                comparison.replace("{u}", self._unit("days")) if operator == "threshold_count" else comparison
            )
        return {
            "source": self.fill(source),
            "method": self.fill(phrases.METHODS[operator][zh] + phrases.COMPLETENESS[zh]),
            "uncertainty": self._prose(self._sentences()[2:])
            + self.fill(" " * (not zh) + phrases.CAVEATS[operator][zh]),
            "comparison": self.fill(comparison),
        }
