"""Composes a query's fields from a question's tokens. A token that finds no place stays unused, and is asked about."""

import re

from agentrun.analyst.language import times
from agentrun.analyst.language import vocabulary as words
from agentrun.analyst.language.clauses import Clauses
from agentrun.analyst.language.vocabulary import FAMILIES, HIGH, LOW, MEAN, TEMPERATURE, WET

_FINE_TO_COARSE = ("day", "week", "month", "season", "quarter", "year", "decade", "place")
_MEAN_OF_EXTREMES = (
    r"(average|mean) of (the )?(yearly|annual|each year's) (max|min|high|low)|"
    r"[每各历]年的?最[高低](气温|温度)的平均"
)


class Composer(Clauses):
    """Each form says whether it fits the tokens, and if so uses them."""

    def compose(self) -> None:
        """The first form that fits the tokens takes them."""
        self.scan.use("time", "place")
        forms = (self._statistical, self._spell, self._date, self._groups_past, self._compared, self._ranked)
        if not any(form() for form in (*forms, self._changed, self._listed, self._counted)):
            self._described()
        if len(self.whens) == 1:
            self.slots = self.whens[0].slots() | self.slots
        for token in self.scan.peek("time")[1:] if len(self.whens) > 1 else ():
            token.used = False
        if self.tests:
            self._apply_tests()

    def _statistical(self) -> bool:
        scan = self.scan
        named = {token.value for token in scan.peek("operator")}
        named |= {"return_level"} if scan.peek("return period") else set()
        named |= {"quantile"} if scan.peek("percentile") or scan.has("percentile|quantile|分位") else set()
        order = (
            "return_level",
            "correlation",
            "analogues",
            "multi_model",
            "quantile",
            "extrapolation",
            "trend",
        )
        if not (operator := next((name for name in order if name in named), None)):
            return False
        self.slots["operator"] = operator
        for token in scan.peek("operator"):
            token.used = token.value == operator or (token.value == "trend" and operator == "extrapolation")
        yearly = self._use_nouns("year")
        self._use_nouns("day")
        scan.use("mean", "total")
        if operator == "return_level":
            self._fill("return_period", "return period")
            cold = (
                any(token.value == (TEMPERATURE, -1) for token in scan.peek("quality"))
                or LOW in self.variables
            )
            scan.use("heavy", "count")
            if self._sign() < 0 or cold:
                self.slots["statistic"] = "min"
            elif scan.has(r"(annual|yearly) (total|rain|precip)|年总?降[水雨]"):
                self.slots["statistic"] = "total"
            if not scan.peek("limit"):  # 暴雨 names the variable here, and no threshold.
                self.variables, self.tests = self.variables or [t[0] for t in self.tests if t[0]], []
        elif operator == "quantile":
            self._fill("percentile", "percentile")
            self.slots |= {"statistic": "mean"} if yearly else {}
            if self.tests:
                scan.peek("limit", "event", "quality")[0].used = False
        elif operator in ("correlation", "analogues"):
            scan.use("more", "compare")
        else:
            scan.use(
                "change", "more", "compare", *(["percentile", "normal"] if operator == "multi_model" else [])
            )
            self._take_base()
            self._reduce(self._sign() or len(scan.use("heavy")))
            if operator == "extrapolation" and len(self.whens) == 2 and self.whens[1].year:
                fit, target = self.whens
                self.slots |= fit.slots() | {"target_year": target.year}
                self.whens = []
        return True

    def _spell(self) -> bool:
        scan = self.scan
        if not scan.peek("spell", "long") or (
            scan.peek("length") and scan.peek("extreme") and not self.tests
        ):
            return False
        scan.use("spell", "long", "when", "total")
        if not self.tests:
            wetness = [token.value[1] for token in scan.peek("quality") if token.value[0] == WET]
            self.tests += [words.DRY] if wetness == [-1] else []
            self._rain_as_event()
        if scan.has("heat ?wave|热浪") and not self.variables:
            self.variables = [TEMPERATURE]
        self.slots["operator"] = "spell"
        self._fill("ranks", "ranks")
        lengths = [token.value for token in scan.use("day count")] + [
            (">=", t.value) for t in scan.use("length")
        ]
        if lengths:
            self.slots["day_count"] = lengths[0]
        if lengths or scan.peek("long", "extreme"):
            scan.use("count")
        for token in scan.peek("extreme"):
            token.used = token.value[1] > 0 or token.value[0] is not None
        self._use_nouns("day")
        self._use_nouns("year", roles=("which",))
        return True

    def _date(self) -> bool:
        scan = self.scan
        edges, early = scan.peek("edge"), scan.peek("early")
        if not (edges or early):
            return False
        self._rain_as_event()
        edge = edges[0].value if edges else "first" if early[0].value < 0 else "last"
        for token in (*edges[:1], *early[:1]):
            token.used = True
        self.slots |= {"operator": "find_date", "focus": edge}
        single = len(self.whens) == 1 and self.whens[0].year
        yearly = self._use_nouns("year", roles=("per", "each"))
        if not single and (scan.peek("mean") or yearly or early):
            self.slots["typical"] = True
        scan.use("when", "mean")
        self._use_nouns("day")
        coarse = self._use_nouns("year", "month", roles=("plain", "which"))
        on_totals = scan.peek("limit") and (
            WET in self.variables or scan.peek("mean") or self.tests[0][0] == WET
        )
        if coarse and on_totals and not self._nouns("day") and not early:
            self.slots |= {"by": coarse[0].value[0], "typical": False}
        return True

    def _groups_past(self) -> bool:
        """How many, or which, months or years pass a threshold."""
        scan = self.scan
        coarse = self._nouns("month", "season", "quarter", "year", "decade")
        asked = [token for token in coarse if token.value[1] in ("count", "which")]
        daily = self._nouns("day") or scan.peek("night")
        counter = r"(how many|which|number of|(多少|几|哪些)个?) ?$"
        seasonal = not asked and any(
            re.search(r"s$|^[春夏秋冬]", token.text) and re.search(counter, scan.whole[: token.start], re.I)
            for token in scan.peek("time")
            if token.value.months
        )
        usual = scan.peek("usual")
        if scan.peek("extreme", "change") or len(self.whens) > 1:
            return False
        if (
            not asked
            and not seasonal
            and ((self._counts_days() and not coarse) or daily or not scan.peek("limit"))
        ):
            return False
        if not (asked or seasonal or coarse) or (
            not asked and scan.has(r"(times|often).* (a|per|each) year|每年.*次")
        ):
            return False
        if not (self.tests or usual or any(t.value[1] == "count" for t in asked)):
            return False
        by = (asked or coarse)[0].value[0] if not seasonal else "year"
        self._use_nouns(by, "day")
        scan.use("count", "share", "list", "total", "when")
        self.slots |= {"operator": "group_count", "by": by}
        if usual and not self.tests:
            sign = usual[0].value or next((token.value[1] for token in scan.use("more")), 1)
            scan.use("usual", "mean")
            self.slots |= {"against_mean": True, "comparison": ">" if sign > 0 else "<"}
        elif counts := scan.use("day count"):
            self._rain_as_event()
            self.slots |= {"statistic": "count", "day_count": counts[0].value}
        elif self.tests:
            variable, comparison, *rest = self.tests[0]
            warm = FAMILIES.get(variable or "") != WET
            if scan.use("mean") and warm:
                self.tests[0] = (MEAN if variable == TEMPERATURE else variable, comparison, *rest)  # type: ignore[assignment]
                self.variables = [name for name in self.variables if name != TEMPERATURE]
            elif warm and self.stays:
                self.slots["statistic"] = "max" if "<" in comparison else "min"
            elif daily or warm or (scan.peek("event") and self.tests[0] != words.DRY):
                self.slots |= {"statistic": "count", "day_count": ("<", 1) if scan.use("not") else (">=", 1)}
        return True

    def _take_base(self) -> bool:
        bases = [when for when in self.whens if times.is_base(self.scan, when)]
        if self.scan.has("pre-?industrial|工业化前"):
            bases = [times.When(years=(1850, 1900))]
        elif both := times.two_periods(self.scan):
            bases = [w for w in self.whens if w.years == (both["base_start_year"], both["base_end_year"])]
        elif len(self.whens) == 2 and self.scan.peek("usual", "normal", "mean"):
            bases = (
                bases or [w for w in self.whens if w.years and not w.year][: any(w.year for w in self.whens)]
            )
        rest = [when for when in self.whens if when not in bases[-1:]]
        if (
            not bases
            or len(rest) > 1
            or any(w.days or w.dates or w.months != bases[-1].months for w in rest if self.whens[1:])
        ):
            return False
        years = bases[-1].years or (None, None)
        self.slots |= {"base_start_year": years[0], "base_end_year": years[1]}
        self.whens = rest or [times.When(months=bases[-1].months, season=bases[-1].season)]
        return True

    def _compared(self) -> bool:
        scan = self.scan
        by_place = self._nouns("place", roles=("which", "each", "per")) or scan.has(
            r"^where\b(?!.*(rank|from))|哪里(?!来)"
        )
        places = (
            self.places if len(self.places) > 1 else self.stations if by_place and self.stations[1:] else []
        )
        if not places and (self._take_base() or (scan.peek("usual", "normal") and len(self.whens) < 2)):
            self.slots["operator"] = "anomaly"
            scan.use("usual", "normal", "compare", "more", "change", "share", "rank")
            self._use_nouns("year", *(["decade"] if self.whens and not self.whens[0].year else []))
            self._reduce(self._sign())
            return True
        if not places and len(self.whens) < 2:
            return False
        sides = [when.slots() for when in self.whens] if len(self.whens) > 1 else [{}]
        if places and len(sides) > 1:
            return False
        if places:
            sides = [{"place": place} for place in places]
        else:
            self.whens = []
        self.slots |= {"operator": "compare", "sides": tuple(sides)}
        scan.use("compare", "more", "change", "list", "share")
        if any(token.value[1] < 0 for token in scan.peek("more", "extreme")):
            self.slots["focus"] = "lowest"
        self._use_nouns(roles=("which",))
        self._use_nouns("year", "place", "decade", "season")
        if all(len(side.get("months", ())) == 1 for side in sides):
            self._use_nouns("month")
        sign = self._sign()
        single = self._nouns("day") or scan.peek("night") or scan.has(r"(high|low)est temp|最[高低][气温]")
        self._reduce((sign if single else 0) or self._implied_extreme())
        scan.use(*["count"] * (not self.tests))
        for token in scan.peek("total"):  # A sum of the sides is no comparison.
            token.used = not re.fullmatch(times.COMBINED, token.text, re.I) or scan.has(times.COMPARING)
        self.places = self.places[: 0 if places else 1]
        return True

    def _ranked(self) -> bool:
        scan = self.scan
        asks_when = bool(scan.peek("when") or self._nouns(roles=("which",)))
        sign = self._sign()
        implied = 0 if sign or self.tests or not asks_when else self._implied_extreme()
        subject = self.whens[0].year if self.whens else None
        if not (sign or implied or (scan.peek("rank") and subject)) or scan.peek("change"):
            return False
        if self._nouns("month", "season", "quarter", "year", "decade", roles=("each",)) or (
            scan.has(r"(each|every) (year|month)|每个?[年月]") and not asks_when and not scan.peek("mean")
        ):
            return False
        sign = sign or implied or next((t.value[1] for t in scan.peek("quality")), 1)
        amount = scan.has(r"(most|least) (rain(fall)?|precip\w*) (?!days)")
        counted = (
            self._days_are_measured()
            if self.tests
            or (scan.has(r"(most|fewest|least|number of) .*(days|nights)|[天日]数") and not amount)
            else False
        )
        nouns = [t for t in self._nouns() if not (counted and t.value[0] == "day") and t.value[0] != "place"]
        if (
            scan.peek("mean")
            and any(t.value[0] != "day" for t in nouns)
            and self._use_nouns("day", roles=("per",))
        ):
            nouns = [token for token in nouns if token.value[0] != "day"]
            self.slots |= {"statistic": "mean"} if WET in self.variables else {}
        names = {token.value[0] for token in nouns} | ({"day"} if implied else set())
        if not counted and scan.has(r"\b(night|morning)s?\b|夜晚|一夜|晚上"):
            names.add("day")
        by = next((name for name in _FINE_TO_COARSE if name in names), None)
        part = self.whens[0] if self.whens and self.whens[0].partial else None
        if by is None and part:  # "The wettest July" ranks years, and "the highest temperature in July" days.
            mention = next(token for token in scan.peek("time") if token.value.partial)
            before, after = scan.whole[: mention.start], scan.whole[mention.end :]
            ranked = re.search(r"(est|which|what|最.{1,2}的(一|\d+)?个?|哪一?[个年]的?) ?$", before, re.I)
            ranked = ranked or re.search(r"s$", mention.text)
            by = "year" if ranked or re.match(r" (total|rain|precip)", after) or counted else None
        hot_day = scan.has(r"(high|low)est (ever |recorded )?temperature\b") and not scan.peek("mean")
        if by == "year" and hot_day:
            by = "day"
        if counted and subject and by is None:
            return False
        by = by or ("year" if counted or (subject and scan.peek("rank")) else "day")
        for token in nouns:
            token.used = True
        scan.use("when", "total", "rank", "list", "heavy")
        self.slots |= {"operator": "rank", "by": by, "focus": "highest" if sign > 0 else "lowest"}
        self._fill("ranks", "ranks")
        lengths = [token.value for token in scan.use("length")] or [7] * (by == "week")
        if lengths:
            scan.use("spell")
            self.slots |= {"by": "days", "length": lengths[0]}
        averaged = bool(scan.use("mean"))
        if by in ("month", "season", "quarter"):
            particular = scan.peek("ever") or scan.has(
                r"\bsingle\b|单[月个]|哪一?年|(which|what) year|year and|and year"
            )
            past = scan.has(r"\b(was|were|had|did|saw|got|received)\b|monthly|月降[水雨]量|的一个月") or (
                part and part.months and len(part.months) == 1
            )
            usually = scan.peek("typical") or scan.has(
                r"on average|typical|usual|normal|tend|calendar|一般|通常|常年|多年|平均而言"
            )
            self.slots["typical"] = not subject and bool(
                usually or not (particular or past or "ranks" in self.slots)
            )
        elif by == "day" and averaged and not lengths:
            self._averaged_days(sign)
        elif (by == "year" and subject and not scan.peek("ranks") and not asks_when) or (
            subject and scan.peek("rank")
        ):
            self.slots["by"] = "year"
        self._as_description()
        return True

    def _averaged_days(self, sign: int) -> None:
        """The hottest day of the calendar on average; the mean of each year's hottest day; the highest daily mean."""
        scan = self.scan
        if scan.has(r"(mean|average) (daily )?temp|平均气?温") and TEMPERATURE in self.variables:
            self.variables = [MEAN]
        elif scan.has(r"how (hot|warm|cold|cool)"):
            self.slots, self.variables = {"operator": "describe"}, [HIGH if sign > 0 else LOW]
        elif scan.has(r"(which|what) (calendar )?(day|date)|\bwhen\b|哪一?天"):
            self.slots["typical"] = True
        else:
            self.slots = {"operator": "describe", "statistic": "max" if sign > 0 else "min"}

    def _as_description(self) -> None:
        """The single highest day or year is a part of the description."""
        slots, single = self.slots, bool(self.whens and self.whens[0].year)
        if slots.keys() == {"operator", "by", "focus"} and not self.tests:
            if slots["by"] == "day":
                self.slots = {
                    "operator": "describe",
                    "focus": "maximum" if slots["focus"] == "highest" else "minimum",
                }
            elif slots["by"] == "year" and not single:
                self.slots = {"operator": "describe", "focus": slots["focus"]}

    def _changed(self) -> bool:
        scan = self.scan
        if not scan.peek("change", "more") or (
            scan.peek("limit") and not scan.peek("change") and self._counts_days()
        ):
            return False
        if scan.has(r"\bthan\b|比") and not scan.peek("change"):
            return False
        self.slots |= {"operator": "trend", "vague_change": True}
        scan.use("change", "more")
        self._use_nouns("year")
        self._reduce(self._sign() or len(scan.use("heavy")))
        return True

    def _listed(self) -> bool:
        scan = self.scan
        coarse = self._nouns("month", "season", "quarter", "year", "decade", roles=("each", "per", "plain"))
        listed = [t for t in coarse if t.value[1] == "each"] or (
            coarse if scan.peek("list", "extreme") else []
        )
        single_month = bool(self.whens and len(self.whens[0].months or ()) == 1)
        for token in coarse:
            loose = re.match("each|every|每", token.text, re.I) or not (
                scan.peek("mean") or self._counts_days()
            )
            loose = loose and not scan.has("平均每")
            if token.value[0] != "year" and token.value[1] == "per" and loose and not single_month:
                listed = listed or [token]
        if not listed:
            return False
        by, single = listed[0].value[0], bool(self.whens and self.whens[0].year)
        self._use_nouns(by, "year")
        scan.use("list")
        self.slots |= {
            "operator": "breakdown",
            "by": by,
            "typical": by not in ("year", "decade") and not single,
        }
        sign = self._sign() or self._implied_extreme()
        self.slots["typical"] &= not sign or bool(scan.peek("mean"))
        self._reduce(sign)
        return True

    def _counted(self) -> bool:
        scan = self.scan
        one_day = bool(
            self.whens and self.whens[0].year and (ends := self.whens[0].days) and ends[0] == ends[1]
        )
        days = self._nouns("day", roles=("which", "plain")) or scan.peek("night", "when")
        tested = {FAMILIES.get(test[0] or "") for test in self.tests}
        measured = scan.peek("mean", "total") or scan.has(r"how (much|hot|warm|cold)\b")
        other = any(FAMILIES[name] not in tested for name in self.variables)
        on_those_days = scan.has(r"\bon (\S+ ){0,3}days?\b|\bper (wet|rainy) day|[日天]的?平均|的日子[里,的]")
        if not self._counts_days() and (one_day or (measured and (other or on_those_days))):
            return False
        if not (self._counts_days() or (self.tests and (days or scan.peek("ever") or self.whens))):
            return False
        self._rain_as_event()
        if (
            scan.has(r"(mean|average) (daily )?temp|平均气?温")
            and self.tests
            and self.tests[0][0] == TEMPERATURE
        ):
            self.tests[0], self.variables = (MEAN, *self.tests[0][1:]), [MEAN]
        self.slots["operator"] = "threshold_count"
        if not self._counts_days() and (scan.use("when", "list") or self._nouns("day", roles=("which",))):
            self.slots |= {"operator": "group_count", "by": "day"}
        elif self._use_nouns("month", roles=("per", "plain")):
            self.slots |= {"operator": "value", "by": "month", "statistic": "count"}
        elif scan.use("share"):
            self.slots["focus"] = "share"
        scan.use("count", "mean", "total", "heavy", "when")
        self._use_nouns("day")
        self._use_nouns("year", roles=("per", "plain"))
        return True

    def _described(self) -> None:
        scan = self.scan
        averaged, summed = scan.use("mean"), scan.use("total")
        yearly = self._use_nouns("year", roles=("per", "plain"))
        daily = self._use_nouns("day", roles=("per", "plain"))
        single = bool(self.whens and self.whens[0].year)
        one_day = bool(self.whens and (ends := self.whens[0].days) and ends[0] == ends[1])
        spread = [] if daily or self.tests else scan.peek("spread")
        if (
            one_day and single and self.tests
        ):  # "Was there a frost on that day?" is answered by the day's value.
            self.variables, self.tests = [self.tests[0][0] or TEMPERATURE], []
        if one_day and single and {HIGH, LOW} <= {*self.variables}:
            self.variables = [TEMPERATURE]
        if self.tests and (averaged or summed or scan.has("how much")):
            scan.use(*["when"] * scan.has(r"(days|nights) when"))
            by_day = averaged and not yearly and not summed
            self.slots |= {"operator": "value"} | ({"by": "day"} if by_day else {})
        elif coarse := self._use_nouns("month", "season", "quarter", roles=("per", "plain")):
            self.slots |= {"operator": "value", "by": coarse[0].value[0]}
        elif daily and WET in self.variables and not one_day:
            self.slots |= {"operator": "value", "by": "day"}
        elif spread and not single:
            scan.use("spread")
            self.slots |= {"operator": "describe", "focus": "spread"}
        elif averaged and (extreme := re.search(_MEAN_OF_EXTREMES, scan.whole, re.I)):
            highest = re.search("max|high|高", extreme[0], re.I)
            self.slots |= {"operator": "describe", "statistic": "max" if highest else "min"}
        elif (sign := self._implied_extreme()) and not (one_day and single) and not scan.has(words.FOLLOW_UP):
            self.slots |= {"operator": "describe", "focus": "maximum" if sign > 0 else "minimum"}
        elif summed and WET in self.variables and not (averaged or yearly or single):
            self.slots |= {"operator": "describe", "focus": "total"}
        elif averaged or summed or scan.peek("describe", "spread") or scan.has(r"^(what|how)\b(?! about)"):
            self.slots["operator"] = "describe"
