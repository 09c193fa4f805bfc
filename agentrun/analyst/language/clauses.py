"""What every form of question shares: what is measured, on which days, and how a period becomes one number."""

import re
from itertools import pairwise
from typing import Any

from agentrun.analyst.language import times
from agentrun.analyst.language import vocabulary as words
from agentrun.analyst.language.scanning import Scan, Token
from agentrun.analyst.language.vocabulary import FAMILIES, HIGH, LOW, MEAN, RANGE, TEMPERATURE, WET

_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_SPECIFIC = (MEAN, HIGH, LOW, RANGE, "sea_surface_temperature")
_ALSO_EXTREME = r"max(imum|\.)? (daily |air )?temp\w*(?<!s)|min(imum|\.)? (daily |air )?temp\w*(?<!s)|high|low|(high|low) temp\w*(?<!s)|日?最[高低].*"  # noqa: E501
Test = tuple[str | None, str, float, str]
"""A variable, a comparison, a threshold and its units."""


class Clauses:
    def __init__(self, scan: Scan, whens: list[times.When], places: list[str], stations: list[str]) -> None:
        self.scan, self.whens, self.places, self.stations = scan, whens, places, stations
        self.slots: dict[str, Any] = {}
        self.variables = self._variables()
        self.stays = bool(scan.peek("stay"))
        self.tests = self._tests()

    def _fill(self, slot: str, kind: str) -> None:
        """From the first token of a kind. A second stays unused."""
        for token in self.scan.peek(kind)[:1]:
            self.slots[slot], token.used = token.value, True

    def _variables(self) -> list[str]:
        if self.scan.peek("limit") and not self.scan.peek("variable"):  # "The minimum was below zero."
            for token in self.scan.peek("extreme"):
                if re.match(
                    r"m(ax|in)(imum)?\b(?! number| run| length| stre)", self.scan.whole[token.start :], re.I
                ):
                    token.kind, token.value = "variable", HIGH if token.value[1] > 0 else LOW
        named = [token.value for token in self.scan.use("variable")]
        if self.scan.use("night") and not {HIGH, LOW} & {*named}:
            named.append(LOW)
        shaded = [t.value[0] for t in self.scan.peek("extreme", "more") + self.scan.use("quality")]
        named += [*shaded, *(token.value for token in self.scan.peek("change"))]
        specific = any(name in _SPECIFIC for name in named)
        return [name for name in dict.fromkeys(named) if name and not (specific and name == TEMPERATURE)]

    def _tested_variable(self, limit: Token) -> str | None:
        """The nearest one named of the unit's quantity, and before the number if there is one."""
        family = FAMILIES.get(limit.value.units)
        fitting = [t for t in self.scan.peek("variable") if family in (None, FAMILIES[t.value])]
        fitting = [t for t in fitting if t.value in self.variables]
        nearest = min(
            fitting, key=lambda t: (t.start > limit.start, abs(t.start - limit.start)), default=None
        )
        others = (name for name in self.variables if family in (None, FAMILIES[name]))
        return str(nearest.value) if nearest else next(others, family)

    def _tests(self) -> list[Test]:
        tests: list[Test] = []
        cold = any(token.value == (TEMPERATURE, -1) for token in self.scan.peek("quality", "more"))
        for token in self.scan.use("limit"):
            comparison, value, units = token.value
            if not comparison and (cold or value < 0):
                comparison = "<="
            denials = [t for t in self.scan.peek("not") if not t.used and 0 <= token.start - t.end < 25]
            if denials and comparison:
                denials[-1].used, self.stays, comparison = True, True, _OPPOSITE[comparison]
            variable = self._tested_variable(token)
            for verb in self.scan.peek(
                "total"
            ):  # Rain that "fell" is a total; a temperature that did is none.
                if verb.text.lower() in ("fell", "fallen") and WET not in self.variables:
                    verb.kind = "filler"
            if variable == TEMPERATURE and self.stays and not self.scan.peek("mean"):
                variable = HIGH if "<" in comparison else LOW
            tests.append((variable, comparison, value, "" if units == "degrees" else units))
        events = [token.value for token in self.scan.use("event")]
        if self._nouns("day") or self.scan.peek("spell", "count", "day count", "edge", "share"):
            wetness = [t for t in self.scan.peek("quality") if t.value[0] == WET]
            wetness = [t for t in wetness if not re.search(r"how $", self.scan.whole[: t.start], re.I)]
            events += [words.RAINY if token.value[1] > 0 else words.DRY for token in wetness]
        for event in dict.fromkeys(events):
            # A stated threshold defines the event: "rainy days (1 mm or more)".
            alike = [
                n for n, test in enumerate(tests) if FAMILIES.get(test[0] or event[0]) == FAMILIES[event[0]]
            ]
            if not alike:
                tests.append(event)
            elif tests[alike[0]][0] in (None, TEMPERATURE):
                tests[alike[0]] = (event[0], *tests[alike[0]][1:])
        for first, second in pairwise(self.scan.peek("limit", "event")):
            if len(tests) > 1 and re.search(r"\bor\b|或", self.scan.rest[first.end : second.start], re.I):
                second.used = False  # A day must meet every test, so "or" has no place.
        if tests:
            self.scan.use("stay")
        return tests

    def _rain_as_event(self) -> None:
        """In "how often does it rain" and "hot days with rain", rain is something that happens."""
        if WET in self.variables and not any(FAMILIES.get(test[0] or "") == WET for test in self.tests):
            denied = self.scan.use("not") if not self.tests else []
            self.tests.append(words.DRY if denied else words.RAINY)

    def _apply_tests(self) -> None:
        """A counted test is the query's threshold. Others only choose the days that are measured."""
        tested = {test[0] for test in self.tests}
        families = {FAMILIES.get(name or "") for name in tested}
        free = [
            v for v in self.variables if v not in tested and (v in _SPECIFIC or FAMILIES[v] not in families)
        ]
        tests, operator = self.tests, self.slots.get("operator")
        if (
            operator not in ("value", "rank", "breakdown", "compare")
            or self.slots.get("statistic") == "count"
        ):
            (variable, comparison, threshold, units), *tests = tests
            self.slots |= {"threshold": threshold, "threshold_units": units}
            if comparison or operator:
                self.slots["comparison"] = comparison or ">="
            self.variables = [*filter(None, [variable]), *free]
        else:
            self.variables = free or [name for name in tested if name][:1]
        self.slots["conditions"] = tuple(
            {"variable": name or TEMPERATURE, "comparison": sign or ">=", "threshold": value, "units": units}
            for name, sign, value, units in tests
        )

    def _nouns(self, *names: str, roles: tuple[str, ...] = ()) -> list[Token]:
        return [
            token
            for token in self.scan.peek("noun")
            if (not names or token.value[0] in names) and (not roles or token.value[1] in roles)
        ]

    def _use_nouns(self, *names: str, roles: tuple[str, ...] = ()) -> list[Token]:
        found = self._nouns(*names, roles=roles)
        for token in found:
            token.used = True
        return found

    def _counts_days(self) -> bool:
        return bool(self.scan.peek("count", "share") or self._nouns("day", roles=("count",)))

    def _days_are_measured(self) -> bool:
        """Whether each period's value is its number of days: "more rainy days", "the most frosts"."""
        plural = self.scan.has(r"\b(days|nights)\b|[天日]数|日子|[雨温冻]日|雨天") or self._counts_days()
        generic = all(token.value[0] is None for token in self.scan.peek("extreme", "more"))
        if plural and generic and not self.tests:
            self._rain_as_event()
        tested = {FAMILIES.get(test[0] or "") for test in self.tests}
        other = any(FAMILIES[name] not in tested for name in self.variables)
        if not ((self.tests and generic and not other) or (plural and generic and self.scan.peek("quality"))):
            return False
        self.scan.use("count", "mean", "total")
        self._use_nouns("day")
        self.slots["statistic"] = "count"
        return True

    def _implied_extreme(self) -> int:
        """Without "average", "the maximum temperature" and 最高气温 are the highest of all."""
        named = [t for t in self.scan.peek("variable") if t.value in (HIGH, LOW)]
        if len(named) != 1 or self.scan.peek("mean") or not re.fullmatch(_ALSO_EXTREME, named[0].text, re.I):
            return 0
        return 1 if named[0].value == HIGH else -1

    def _sign(self) -> int:
        """Of the superlative. Two that disagree are left unused."""
        found = self.scan.peek("extreme")
        for token in found:
            token.used = token.value[1] == found[0].value[1]
        return int(found[0].value[1]) if found else 0

    def _reduce(self, sign: int) -> None:
        """How one period becomes one number."""
        if not self._days_are_measured():
            if sign:
                self.slots["statistic"] = "max" if sign > 0 else "min"
                self._use_nouns("day")
            elif WET in self.variables and self._use_nouns("day", roles=("per", "plain")):
                self.slots["statistic"] = "mean"
        self.scan.use("mean", "total")
