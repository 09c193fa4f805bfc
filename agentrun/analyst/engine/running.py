"""Settles a query against the data, validates it and calls its operator."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from agentrun.analyst.data.fields import Field
from agentrun.analyst.data.places import Place, built_in
from agentrun.analyst.data.selection import Data, Selection, UnknownUnits
from agentrun.analyst.engine import composed, scales
from agentrun.analyst.engine.query import CANONICAL, Condition, Query, Unclear
from agentrun.analyst.language import phrases, restating
from agentrun.analyst.language.parser import find_place
from agentrun.analyst.language.scanning import is_chinese
from agentrun.analyst.language.vocabulary import HIGH, LOW, MEAN, RANGE, TEMPERATURE
from agentrun.analyst.language.wording import Json
from benchmark.operators import calls
from benchmark.operators.series import RAIN, UNITS, CannotCompute, Series

_UNIT_OPTIONS = {
    "degC": ["K", "°C", "°F", "0.1 °C"],
    "mm": ["mm/day", "kg m-2 s-1", "mm", "0.1 mm", "inches"],
    "m s-1": ["m/s", "knots"],
    "hPa": ["Pa", "hPa"],
}
_OF_SINGLE_VALUES = ("return_level", "quantile", "threshold_count", "compare", *composed.OPERATORS)


def variable_for(name: str | None, query: Query, data: Data) -> str:
    held = data.variables
    if name is None:
        if len({UNITS[variable] for variable in held}) > 1:
            raise Unclear("variable", held)
        name = TEMPERATURE if UNITS[held[0]] == "degC" else held[0]
    if name == TEMPERATURE:
        of_days = query.operator not in ("group_count", "find_date") or query.by in (None, "day")
        counted = query.threshold is not None and (of_days or query.statistic == "count")
        focus = (
            {"highest": "maximum", "lowest": "minimum"}.get(str(query.focus))
            if query.by == "day"
            else query.focus
        )
        cold = "<" in query.comparison if counted else query.statistic == "min" or focus == "minimum"
        hot = query.statistic == "max" or focus == "maximum" or counted or query.operator == "return_level"
        order = (LOW, MEAN, HIGH) if cold else (HIGH, MEAN, LOW) if hot else (MEAN, HIGH, LOW)
        name = next((variable for variable in (*order, "sea_surface_temperature") if variable in held), MEAN)
    if name not in held and not (name == RANGE and {HIGH, LOW} <= {*held}):
        raise CannotCompute("", "no_variable", variable=name, held=held)
    return name


def _place(name: str | None, data: Data) -> Place | None:
    place = find_place(name, data) if name else None
    if name and place is None:
        raise Unclear("unknown_place", words=name)
    return place


def _fields(query: Query, variable: str, data: Data) -> Sequence[Field]:
    """Observations answer for their own years; models for later ones, or when they are asked for."""
    fields = [own for own in data.fields if own.variable == variable]
    observed, last = [own for own in fields if not own.model], query.end_year or query.target_year or 0
    if query.model:
        fields = (
            observed if query.model == "observed" else [own for own in fields if own.model == query.model]
        )
    elif observed and len(observed) < len(fields):
        later = query.future or last > max(own.stamps.max() for own in observed) // 10**8
        modelled = (
            query.operator == "multi_model" or query.scenario or (later and query.operator != "extrapolation")
        )
        fields = [own for own in fields if own.model] if modelled else observed
    futures = sorted({own.scenario for own in fields} - {"", "historical"})
    if not fields or (query.scenario and query.scenario not in (*futures, "historical")):
        raise CannotCompute("", "no_scenario", held=[*data.scenarios, *data.models[:8]] or ["observed"])
    if query.scenario:
        return [own for own in fields if own.scenario in (query.scenario, "historical")]
    if len(futures) > 1 and query.operator != "multi_model":
        past = [own for own in fields if own.scenario == "historical"]
        if past and 0 < last <= 2005:
            return past
        if (
            query.operator == "extrapolation"
            or not (query.future or last > 2005)
            or len({f.model for f in fields}) < 2
        ):
            raise Unclear("scenario", futures)
    return fields


def _select(
    query: Query, variable: str, place: Place | None, data: Data, units: Mapping[str, str]
) -> Selection:
    if variable == RANGE:
        return _select(query, HIGH, place, data, units).less(_select(query, LOW, place, data, units), RANGE)
    fields = _fields(query, variable, data)
    if question := next((own.question for own in fields if own.question), ""):
        raise Unclear("reading", words=question)
    try:
        return data.select(fields, place, units)
    except UnknownUnits as error:
        raise Unclear("units", _UNIT_OPTIONS[UNITS[variable]], variable) from error


def _in_time(query: Query, found: Selection, variable: str, this_year: int) -> Query:
    """Turns relative and single years into a span, and picks the operator for a question about the future."""
    held = np.concatenate([member.series.year[[0, -1]] for member in found.members])
    first, last = int(held.min()), int(held.max())
    operator, start, end, target = query.operator, query.start_year, query.end_year, query.target_year
    models = {member.model for member in found.members} - {""}
    if query.last_years:
        complete = calls.yearly_of(found.members, calls.Arguments(operator="trend", months=query.months))
        end = min(int(complete.years[-1]) if len(complete.years) else last, this_year - 1)
        start = end - query.last_years + 1
        if operator == "analogues" and query.last_years == 1:
            start, end, target = None, None, end
    if query.dates:
        dates = (max(query.dates[0], first * 10**4 + 101), min(query.dates[1], last * 10**4 + 1231))
        query = query.model_copy(update={"dates": dates})
    elif operator in ("describe", "anomaly") and not query.future and last < (target or 0) < this_year:
        raise CannotCompute("", "beyond", first=first, last=last)
    ahead = (target or end or 0) >= this_year or (query.future and (target or end or 0) > last)
    loose = operator in ("describe", "anomaly") or (operator == "trend" and query.vague_change)
    if query.future and operator in ("compare", *composed.OPERATORS, "threshold_count") and not models:
        raise CannotCompute("", "outside")
    if (query.future or operator in ("extrapolation", "multi_model")) and not (target or end or start):
        if operator == "multi_model" or loose or operator == "extrapolation":
            raise Unclear("period", "future")
    elif operator == "extrapolation" or (
        ahead
        and (target or end or 0) > last + 1
        and (loose or operator == "trend")
        and (start or 9999) > last
    ):
        spanned = bool(target) or (end or 0) <= last
        if not target and (end or 0) <= last and (end or 0) < this_year:
            raise Unclear("period", "future")
        fit = (start, end) if spanned and target else (None, min(last, this_year - 1))
        return query.model_copy(
            update={
                "operator": "extrapolation",
                "start_year": fit[0],
                "end_year": fit[1],
                "target_year": target or end,
                "focus": None,
            }
        )
    if models and ahead and loose and not query.focus and (target or (start or 0) > this_year - 10):
        operator = "multi_model" if len(models) > 1 else "anomaly"
    elif operator == "trend" and query.vague_change and target:
        operator = "anomaly"
    if target and operator != "analogues":
        window = models and ahead and operator in ("multi_model", "anomaly")
        end = min(target + 10, max(last, target - 1)) if window else target
        start, target = (end - 19 if window else target), None
    if operator == "anomaly" and not (start or end):
        raise Unclear("period", "past")
    if operator == "analogues" and target is None and last >= this_year:
        raise Unclear("year", "year")
    for low, high in ((start or target, end or target), (query.base_start_year, query.base_end_year)):
        if (low or first) > last + 1 * (12 in query.months[:-1]) or (high or last) < first:
            raise CannotCompute("", "beyond", first=first, last=last)
    if operator == "multi_model":
        end = min(end or last, last)
    elif len({member.scenario for member in found.members}) > 1:
        raise Unclear("scenario", sorted({member.scenario for member in found.members}))
    if len(models) > 1 and (operator in _OF_SINGLE_VALUES or query.focus in ("maximum", "minimum")):
        raise Unclear("model", sorted(models))
    return query.model_copy(
        update={"operator": operator, "start_year": start, "end_year": end, "target_year": target}
    )


def _require(query: Query) -> None:
    if query.operator is None:
        raise Unclear("operator", "operator")
    tested = (
        query.operator in ("threshold_count", "group_count", "find_date", "spell")
        or query.statistic == "count"
    )
    if query.threshold is None and tested and not query.against_mean:
        raise Unclear("threshold")
    if query.operator == "quantile" and query.percentile is None:
        raise Unclear("percentile", "percentile")
    if query.operator == "return_level" and query.return_period is None and query.threshold is None:
        raise Unclear("return_period", "return_period")


def _label(place: Place | None, data: Data, chinese: bool) -> str:
    if place is None:
        return data.stations[0] if len(data.stations) == 1 else phrases.NAMES["everywhere"][chinese]
    return next((name for name in place.names if is_chinese(name) == chinese), place.names[0])


def _as_composed(query: Query) -> Query:
    """The yearly operators know whole months, and one threshold. A description or a count can do without them."""
    if query.operator in ("compare", *composed.OPERATORS) or not (
        query.days or query.dates or query.conditions
    ):
        return query
    if query.operator == "threshold_count":
        return query.model_copy(update={"operator": "group_count", "by": "day"})
    if query.operator != "describe":
        raise CannotCompute("", "whole_months")
    if query.focus in (None, "total"):
        return query.model_copy(
            update={"operator": "value", "by": "period" if query.dates else "year", "focus": None}
        )
    by = "day" if query.focus in ("maximum", "minimum") else "year"
    focus = "highest" if query.focus in ("maximum", "highest") else "lowest"
    return query.model_copy(update={"operator": "rank", "by": by, "focus": focus})


class _Settled:
    """A query with its variable, place, years and thresholds fixed against the data."""

    def __init__(
        self, query: Query, data: Data, units: Mapping[str, str], this_year: int, chinese: bool
    ) -> None:
        self.data, self.declared, self.chinese = data, units, chinese
        self.variable, self.place = variable_for(query.variable, query, data), _place(query.place, data)
        self.found = found = _select(query, self.variable, self.place, data, units)
        latitude = data.fields[0].latitude[
            self.place.points_of(data.fields[0]) if self.place else slice(None)
        ]
        self.southern = bool(len(latitude) and (latitude < 0).all())
        if self.southern and query.season:
            query = query.model_copy(update={"months": tuple((month + 5) % 12 + 1 for month in query.months)})
        self.query = query = _in_time(query, found, self.variable, this_year)
        if query.operator in _OF_SINGLE_VALUES or query.focus in ("maximum", "minimum"):
            found.members = [max(found.members, key=lambda member: len(member.series.stamps))]
        self.own_units = scales.usual_units(found.units, self.variable)
        named = query.threshold_units or (query.answer_units if query.threshold is not None else "")
        named = UNITS[self.variable] if named == CANONICAL else named
        self.stated_units = named or scales.likely_units(query.threshold, self.own_units)
        self.threshold = scales.canonical(query.threshold, self.stated_units, self.variable)
        self.conditions = [self._condition(condition) for condition in query.conditions]

    def series_of(self, variable: str) -> tuple[Series, str]:
        found = _select(self.query, variable, self.place, self.data, self.declared)
        return found.members[0].series, scales.usual_units(found.units, variable)

    def _condition(self, condition: Condition) -> tuple[Json, Series]:
        like = Query(threshold=condition.threshold, comparison=condition.comparison)
        variable = variable_for(condition.variable, like, self.data)
        if condition.variable == TEMPERATURE == self.query.variable and self.query.threshold is not None:
            variable = self.variable  # Both ends of a range are of one temperature.
        series, own_units = self.series_of(variable)
        units = condition.units or scales.likely_units(condition.threshold, own_units)
        stated = {"variable": variable, "comparison": condition.comparison, "stated": condition.threshold}
        return stated | {
            "stated_units": units,
            "threshold": scales.canonical(condition.threshold, units, variable),
        }, series

    def source(self) -> composed.Source:
        query, series = self.query, self.found.members[0].series
        tests = [(own, condition["comparison"], condition["threshold"]) for condition, own in self.conditions]
        of_groups = query.operator in ("group_count", "find_date") and query.by not in (None, "day")
        if self.threshold is not None and (query.statistic == "count" or not of_groups):
            tests.insert(0, (series, query.comparison, self.threshold))
        return composed.Source(query, series, tests, self.threshold, self.chinese, self.southern)


def _yearly(own: _Settled) -> tuple[Json, Json]:
    """The result of an operator of `benchmark.operators.calls`, and what it adds to the arguments."""
    query, data, members = own.query, own.data, own.found.members
    other_variable, other_place, others = None, _place(query.other_place, data), []
    if query.operator in ("correlation", "analogues") and (query.other_variable or other_place):
        other_variable = variable_for(query.other_variable or own.variable, query, data)
        others = _select(query, other_variable, other_place or own.place, data, own.declared).members
    elif query.operator == "correlation":
        raise Unclear("second", [name for name in data.variables if name != own.variable])
    given: dict[str, Any] = query.model_dump(include=set(calls.Arguments.model_fields))
    if (
        query.operator == "return_level"
        and members[0].series.step == "year"
        and query.statistic in (None, "max")
    ):
        if not query.given_maxima:
            raise Unclear("yearly values", "yearly values")
        given["statistic"] = (
            "total" if own.variable in RAIN else "mean"
        )  # Either leaves a year's value as it is.
    args = calls.Arguments(**given | {"threshold": own.threshold})
    result = calls.run(args, members, others).model_dump(mode="json")
    statistic = args.statistic_of(own.variable)
    if len(members) == 1 and query.operator in ("describe", "threshold_count"):
        source = replace(own.source(), query=query.model_copy(update={"statistic": statistic}))
        if query.focus in ("maximum", "minimum"):
            result["bars"] = composed.extremes_chart(source) if result["years"] else []
        elif result["start_year"] == result["end_year"] and members[0].series.daily().stamps.size:
            result["bars"] = (
                composed.detail(source) if np.isfinite(members[0].series.daily().values).any() else []
            )
        if statistic == "total" and result["years"]:
            result |= {
                "total": result["mean"] * result["years"],
                "missing_days": composed.value(source)["missing_days"],
            }
    return result, args.model_dump(mode="json", exclude={"operator"}) | {
        "statistic": "max" if query.given_maxima and query.operator == "return_level" else statistic,
        "of_years": bool(query.statistic and result["years"]),
        "other_variable": other_variable,
        "other_place_name": _label(other_place, data, own.chinese) if other_place else None,
    }


def _side_label(side: _Settled, said: Json) -> str:
    if said.get("place"):
        return _label(side.place, side.data, side.chinese)
    period = side.query.model_dump()
    if not said.keys() & {"start_year", "end_year", "target_year", "last_years"}:
        period["start_year"] = None
    elif not period["dates"]:
        years = side.found.members[0].series.year
        period |= {
            "start_year": period["start_year"] or int(years[0]),
            "end_year": period["end_year"] or int(years[-1]),
        }
    return restating.period_label(period, side.chinese, side.southern)


def _compared(query: Query, *settings: Any) -> tuple[_Settled, Json]:
    sides, sources = [side.model_dump(exclude_defaults=True) for side in query.sides], []
    if len(sides) < 2:
        raise Unclear("period", "past")
    for said in sides:
        own = _Settled(
            query.model_copy(update=said | {"by": "period" if said.get("dates") else "year"}), *settings
        )
        sources.append(replace(own.source(), label=_side_label(own, said)))
    own.query = _in_time(query, own.found, own.variable, settings[2])
    return own, composed.compare(sources)


def _composed(own: _Settled) -> Json:
    query, result = own.query, composed.OPERATORS[str(own.query.operator)](own.source())
    one_day = query.operator == "value" and result["days_with_data"] == 1 and query.days
    if one_day and query.variable != MEAN == own.variable and {HIGH, LOW} <= {*own.data.variables}:
        high, low = (replace(own.source(), series=own.series_of(name)[0]) for name in (HIGH, LOW))
        with suppress(CannotCompute):
            result |= {"maximum": composed.value(high)["value"], "minimum": composed.value(low)["value"]}
    return result


def run(query: Query, data: Data, units: Mapping[str, str], this_year: int, chinese: bool) -> Json:
    """The call: `operator`, `arguments`, `result`, and `data`, which says what was read."""
    _require(query)
    query, added = _as_composed(query), {"other_variable": None, "other_place_name": None}
    if query.operator == "compare":
        own, result = _compared(query, data, units, this_year, chinese)
    elif (own := _Settled(query, data, units, this_year, chinese)).query.operator in composed.OPERATORS:
        result = _composed(own)
    else:
        result, added = _yearly(own)
        if result["units"] == "mm/day" and query.operator == "describe" and query.focus in (None, "total"):
            # With no complete year, rain is the sum of the days that there are.
            own.query = own.query.model_copy(update={"operator": "value", "by": "period", "focus": None})
            result = _composed(own)
    query, variable, found = own.query, own.variable, own.found
    wanted = query.answer_units or (own.stated_units if query.threshold is not None else own.own_units)
    if result["units"] == UNITS[variable] and scales.scale(wanted, variable) != (1.0, 0.0):
        result["converted"] = scales.converted(result, str(query.operator), wanted, variable)
    unused = {"operator", "last_years", "season", "threshold_units", "answer_units", "vague_change", "future"}
    arguments = query.model_dump(mode="json", exclude=unused) | {
        "variable": variable,
        "threshold": own.threshold,
        "conditions": [condition for condition, _ in own.conditions],
        "statistic": query.statistic or ("total" if variable in RAIN else "mean"),
        "place_name": _label(own.place, data, chinese),
        "stated_threshold": query.threshold,
        "stated_units": own.stated_units,
        "years_asked": bool(query.start_year or query.end_year)
        and not (query.operator == "extrapolation" or "subject" in result),
        **added,
    }
    if query.operator not in ("analogues", "extrapolation"):
        arguments |= {key: arguments[key] or result[key] for key in ("start_year", "end_year")}
    member, facts = found.members[0], found.facts()
    scenarios = {m.scenario for m in found.members} - {"", "historical"}
    facts |= {
        "origin": " ".join([member.model if facts["models"] == 1 else "", *sorted(scenarios)]).strip(),
        "projection": query.operator == "extrapolation"
        or bool(member.model and result["end_year"] > (2005 if scenarios else this_year)),
        "outline": bool(own.place and len(own.place.outline) > 2 and own.place in built_in()),
        "southern": own.southern,
        "simulated": data.simulated,
    }
    call = {"operator": query.operator, "arguments": arguments, "result": result, "data": facts}
    return call | {"computed": restating.restatement(call, chinese)}
