"""Fills the phrases from a call, so that each number is a link to the field it came from."""

import re
from typing import Any

from agentrun.analyst.language import phrases, restating
from benchmark.contracts.base import Record

CHINESE_LIMIT = 100
MOST_LISTED = 12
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
            if key not in ("series", "curve", "pairs", "bars")
        )
        return {key: leaf for found in inner for key, leaf in found.items()}
    return {} if value is None else {path: value}


def figure(value: float, name: str = "") -> str:
    if abs(value - round(value)) < 1e-9:
        return str(round(value))
    size = abs(value)
    digits = 0 if size >= 20000 else 1 if size >= 10 or "percent" in name else 2 if size >= 0.1 else 3
    return f"{value:.{digits}f}"


class Wording:
    def __init__(self, call: Json, chinese: bool) -> None:
        self.call, self.chinese, self.fields = call, chinese, leaves(call)
        self.args, self.result, self.data = call["arguments"], call["result"], call["data"]
        self.heading = call.get("computed") or restating.restatement(call, chinese)
        self.listed = MOST_LISTED

    def name(self, key: str) -> str:
        return phrases.NAMES[key][self.chinese]

    def _unit(self, units: str) -> str:
        return phrases.UNITS.get(units, (units, units))[self.chinese]

    def _part(self, key: str, applies: Any = True) -> str:
        return phrases.PARTS[key][self.chinese] if applies else ""

    def _entries(self) -> str:
        count = len(self.result["groups"])
        one = self._part("entry" if count == 1 else "listed entry")
        if self.call["operator"] == "spell":
            return ", ".join(
                self._part("run").replace("#", f"groups.{n}") for n in range(min(count, max(self.listed, 1)))
            )
        if self.chinese and count > 1:
            one = (
                "{#.label}"
                + "为" * self.result["groups"][0]["label"][-1].isascii()
                + "{#.value}"
                + "{u}" * (count < 4)
            )
        shown = [one.replace("#", f"groups.{n}") for n in range(min(count, max(self.listed, 3)))]
        return (
            ("、" if self.chinese else ", ").join(shown)
            + "{u}" * (self.chinese and count > 3)
            + "…" * (count > len(shown))
        )

    def _labels(self) -> str:
        count = len(self.result["groups"])
        count = 0 if self.args["conditions"] and count > MOST_LISTED else count
        shown = [f"{{groups.{n}.label}}" for n in range(min(count, self.listed))]
        text = ("、" if self.chinese else ", ").join(shown) + "…" * (count > len(shown))
        return (f"（{text}）" if self.chinese else f" ({text})") if shown else ""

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
            case "entries":
                return self._entries()
            case "labels":
                return self._labels()
            case "periods":
                return {"days": "windows", "period": "periods"}.get(args["by"], f"{args['by'] or 'year'}s")
            case "averaged":
                return self._part(
                    key,
                    args["statistic"] not in ("max", "min") and result["groups_used"] > len(result["groups"]),
                )
            case "in_year":
                return self._part(key, len(args["months"]) == 12)
            case "data_days":
                return "day" if result["days_with_data"] == 1 else "days"
            case "days":
                return "day" if result["count"] == 1 else "days"
            case "share":
                return self._part(key, args["focus"] == "share")
            case "a_year":
                return self._part(key, result["per_year"] is not None)
            case "from_rank":
                return self._part(key, result["first_rank"] > 1)
            case "ties":
                return self._part(key, result["tie_count"])
            case "season_date":
                return self._part(f"{args['focus']} {key}", "other" in result)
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
            case "sampled_span":
                single = result["first_year"] == result["last_year"]
                return ("{first_year}" if single else "{first_year}–{last_year}") + "年" * zh
            case "percent":
                return (
                    ""
                    if result["anomaly_percent"] is None
                    else (" ({anomaly_percent}%)", "（{anomaly_percent}%）")[zh]
                )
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
        if key == "heading":
            return [Piece(text=self.heading)]
        if key == "files":
            return [Piece(text=", ".join(self.data["files"][:6]) + "…" * (len(self.data["files"]) > 6))]
        path = next(
            p
            for root in ("result.converted", "result", "arguments", "data")
            if (p := f"{root}.{name}") in self.fields
        )
        value = self.fields[path]
        if isinstance(value, str):
            return [Piece(text=value, field=path if re.search("date|label", name) else "")]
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

    def _composed_kind(self) -> str:
        operator, args, result = self.call["operator"], self.args, self.result
        variants = {
            "value": {
                " of a day": "maximum" in result,
                " incomplete": not result.get("complete"),
                " of many": result["groups_used"] > 1,
            },
            "breakdown": {" long": len(result.get("groups", ())) > self.listed},
            "rank": {" of one": "subject" in result},
            "group_count": {" of days": args["by"] == "day"},
            "compare": {" equal": result.get("difference", 1) < 1e-4, " low": args["focus"] == "lowest"},
            "find_date": {" typical": args["typical"]},
            "spell": {"s": args["day_count"]},
        }[operator]
        if operator in ("find_date", "spell") and not result["groups"]:
            return "none"
        return str(operator + next((suffix for suffix, applies in variants.items() if applies), ""))

    def _kind(self) -> str:
        operator, years = self.call["operator"], self.result["years"]
        if "groups_used" in self.result:
            return self._composed_kind()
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
        if self.call["operator"] == "rank" and "other" in self.result:
            doubt = self._part("other single" if self.args["typical"] else "other typical")
        whole = self.args["focus"] not in ("maximum", "minimum") and self.result.get("complete", True)
        basis += self._part(
            "scaled", self.args["statistic"] == "total" and self.result.get("missing_days") and whole
        )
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
        return [("{heading}：" if self.chinese else "{heading}: ") + first, basis, doubt]

    def _prose(self, sentences: list[str]) -> list[Piece]:
        pieces = self.fill("。".join(sentences) + "。" if self.chinese else ". ".join(sentences) + ".")
        return [
            pieces[0].model_copy(update={"text": pieces[0].text[:1].upper() + pieces[0].text[1:]}),
            *pieces[1:],
        ]

    def answer(self) -> list[Piece]:
        """In Chinese, the lists and then the lesser details give way until it is short enough."""
        cuts = (
            "",
            "，剔除{years_left_out}年",
            "的{years}个完整年",
            "（p{p_value}）",
            "的{groups_used}个完整时段",
        )
        for self.listed in (MOST_LISTED, 5, 3, 0):
            sentences = self._sentences()
            for cut in cuts:
                sentences = [sentence.replace(cut, "") for sentence in sentences]
                pieces = self._prose(sentences)
                if not self.chinese or len(text_of(pieces)) <= CHINESE_LIMIT:
                    return pieces
            if "groups_used" in self.result and not self.data["projection"]:
                pieces = self._prose(sentences[:2])
                if len(text_of(pieces)) <= CHINESE_LIMIT:
                    return pieces
        place, excess = self.args["place_name"], len(text_of(pieces)) - CHINESE_LIMIT
        short = place[: max(len(place) - excess - 1, 2)].rstrip("0123456789.- ") + "…"
        return [Piece(text=pieces[0].text.replace(place, short, 1)), *pieces[1:]]

    def layers(self) -> dict[str, list[Piece]]:
        zh, operator, result = self.chinese, self.call["operator"], self.result
        optional = {key: self.data[key] for key in ("models", "derived", "outline")}
        source = "".join(pair[zh] for key, pair in phrases.SOURCE.items() if optional.get(key, True))
        compared = {key: pair[zh] for key, pair in phrases.COMPARISONS.items()}
        if grouped := "groups_used" in result:
            comparison = compared["groups"]
        elif operator == "multi_model":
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
            "method": self.fill(
                phrases.GROUPED[zh] if grouped else phrases.METHODS[operator][zh] + phrases.COMPLETENESS[zh]
            ),
            "uncertainty": self._prose(self._sentences()[2:])
            + self.fill(" " * (not zh) + phrases.CAVEATS["describe" if grouped else operator][zh]),
            "comparison": self.fill(comparison),
        }
