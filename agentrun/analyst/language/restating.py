"""Says in words what a call computed. It reads the call's arguments, never the question."""

from typing import Any

from agentrun.analyst.language import phrases
from agentrun.analyst.language.times import MONTHS

Json = dict[str, Any]


def name(key: str, zh: bool) -> str:
    return phrases.NAMES[key][zh]


def unit(units: str, zh: bool) -> str:
    return phrases.UNITS.get(units, (units, units))[zh]


def iso_date(date: int) -> str:
    return f"{date // 10**4:04}-{date // 100 % 100:02}-{date % 100:02}"


def month_day(date: int, zh: bool) -> str:
    month, day = date // 100 % 100, date % 100
    return f"{month}月{day}日" if zh else f"{day} {MONTHS[month - 1]}"


def months_label(months: Any, zh: bool, southern: bool = False) -> str:
    if len(months) == 12 and months[0] == 1:
        return ""
    if len(months) == 3 and months[0] in phrases.SEASONS and not southern:
        return phrases.SEASONS[months[0]][zh]
    ends = dict.fromkeys((months[0], months[-1]))
    return "–".join(map(str, ends)) + "月" if zh else "–".join(MONTHS[month - 1] for month in ends)


def year_label(year: int, part: Any, zh: bool) -> str:
    """A part of the year that crosses New Year names both years."""
    return (f"{year - 1}/{year}" if part[0] > part[-1] else str(year)) + "年" * zh


def period_label(period: Json, zh: bool, southern: bool = False) -> str:
    if dates := period.get("dates"):
        return ("至" if zh else " to ").join(map(iso_date, dates))
    days, first, last = period.get("days"), period.get("start_year"), period.get("end_year")
    part = months_label(period["months"], zh, southern)
    if days:
        part = ("至" if zh else " to ").join(month_day(day, zh) for day in dict.fromkeys(days))
    if first and first == last:
        years = year_label(first, days or period["months"], zh)
    else:
        years = f"{first}–{last}" + "年" * zh if first and last else ""
    return years + part if zh else " ".join(filter(None, (part, years)))


def _test(variable: str, comparison: str, value: float, units: str, zh: bool) -> str:
    parts = (name(variable, zh) if variable else "", name(comparison, zh), f"{value:g}", unit(units, zh))
    return ("" if zh else " ").join(filter(None, parts))


class _Restatement:
    def __init__(self, call: Json, zh: bool) -> None:
        self.operator, self.args, self.data, self.zh = call["operator"], call["arguments"], call["data"], zh
        self.variable = name(self.args["variable"], zh)

    def phrase(self, key: str, **parts: str) -> str:
        return phrases.HEADINGS[key][self.zh].format(**parts)

    def tests(self, *, own: bool = True) -> str:
        args, zh = self.args, self.zh
        found = [
            _test(c["variable"], c["comparison"], c["stated"], c["stated_units"], zh)
            for c in args.get("conditions", ())
        ]
        if own and args["stated_threshold"] is not None:
            found.insert(
                0,
                _test(
                    args["variable"], args["comparison"], args["stated_threshold"], args["stated_units"], zh
                ),
            )
        return ("且" if zh else " and ").join(found)

    def measure(self) -> str:
        statistic = self.args["statistic"]
        if statistic == "count":
            return self.phrase("count", tests=self.tests())
        days = self.args.get("days")
        if (self.args.get("by") == "day" or (days and days[0] == days[1])) and statistic in ("mean", "total"):
            statistic = "day" if "precipitation" in self.args["variable"] else "plain"
        elif statistic == "mean" and "precipitation" in self.args["variable"]:
            statistic = "mean a day"
        elif statistic == "mean" and self.args["variable"] == "air_temperature":
            statistic = "plain"
        measure = self.phrase(statistic, variable=self.variable)
        tests = self.tests(own=False)
        return self.phrase("on days", measure=measure, tests=tests) if tests else measure

    def group(self) -> str:
        args = self.args
        if args["by"] == "days":
            return self.phrase("running", length=str(args["length"]))
        return name(f"{'typical' if args['typical'] else 'a'} {args['by']}", self.zh)

    def form(self) -> str:
        args, operator, zh = self.args, self.operator, self.zh
        focus, parts = args["focus"], {"measure": self.measure(), "variable": self.variable}
        key = operator
        if operator == "describe":
            key = {"highest": "year", "lowest": "year", "maximum": "single", "minimum": "single"}.get(
                focus, operator
            )
            rain = "precipitation" in args["variable"]
            parts |= {"step": name(self.data["step"], zh) + " " * (not zh) if rain else ""}
        elif operator == "threshold_count":
            parts["tests"] = self.tests()
        elif operator == "return_level":
            parts |= {"statistic": self.phrase(f"yearly {args['statistic']}")}
        elif operator == "quantile":
            yearly = args.get("of_years")
            parts |= {
                "percentile": f"{args['percentile']:g}",
                "step": name("year" if yearly else self.data["step"], zh),
            }
        elif operator in ("correlation", "analogues"):
            other = name(args["other_variable"] or args["variable"], zh)
            parts["other"] = self.placed(other, args["other_place_name"])
            key += " of two" * (operator == "analogues" and bool(args["other_variable"]))
        elif operator in ("rank", "breakdown", "value", "group_count"):
            parts["group"] = self.group() if args["by"] not in (None, "period") else ""
            if operator == "value" and args["by"] in (None, "year", "period", "day"):
                key = "describe"
            elif operator == "group_count":
                key, parts["tests"] = (
                    ("threshold_count", self.tests()) if args["by"] == "day" else (key, self.passing())
                )
                key += " of days" * bool(args["day_count"])
        elif operator == "find_date":
            parts |= {"group": name(f"a {args['by'] or 'day'}", zh), "edge": name(focus, zh)}
            parts["tests"] = self.passing() if args["by"] else self.tests()
            key += " typical" if args["typical"] else "" if args["by"] else " day"
        elif operator == "spell":
            parts["tests"] = self.tests()
            if args["day_count"]:
                key, parts["length"] = (
                    "spells",
                    _test("", args["day_count"][0], args["day_count"][1], "days", zh),
                )
        if focus in ("highest", "maximum", "lowest", "minimum"):
            counted = args["statistic"] == "count" or (zh and "precipitation" in args["variable"])
            ends = ("most", "fewest") if counted and zh and focus.endswith("est") else ("highest", "lowest")
            parts["end"] = name(ends[focus in ("lowest", "minimum")], zh)
        return self.phrase(key, **parts)

    def passing(self) -> str:
        args, zh = self.args, self.zh
        if args["day_count"]:
            limit = _test("", args["day_count"][0], args["day_count"][1], "", zh)
        elif args["against_mean"]:
            limit = name(args["comparison"], zh) + self.phrase("their mean")
        else:
            limit = _test("", args["comparison"], args["stated_threshold"], args["stated_units"], zh)
        return self.measure() + (self.phrase("is") if args["day_count"] else " " * (not zh)) + limit

    def placed(self, text: str, place: str | None) -> str:
        return self.phrase("placed", text=text, place=place) if place else text


def restatement(call: Json, zh: bool) -> str:
    """The years are named only if they were asked for, so that it stays true of a watch as data is added."""
    own, args = _Restatement(call, zh), call["arguments"]
    period = args | ({} if args.get("years_asked", True) else {"start_year": None})
    when, form = period_label(period, zh, call["data"]["southern"]), own.form()
    unnamed = args["place_name"] == name("everywhere", zh)
    compared = any(side.get("place") for side in args.get("sides", ()))
    place = "" if compared or (unnamed and call["data"]["points"] < 2) else args["place_name"]
    text = own.placed(when + form if zh else form, place) + (f", {when}" if when and not zh else "")
    return text[:1].upper() + text[1:]
