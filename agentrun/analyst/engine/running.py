"""Settles a query against the data, validates it and calls its operator."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from agentrun.analyst.data.fields import Field
from agentrun.analyst.data.places import Place, built_in
from agentrun.analyst.data.selection import Data, Selection, UnknownUnits
from agentrun.analyst.engine.query import Query, Unclear
from agentrun.analyst.language import phrases
from agentrun.analyst.language.parser import find_place
from agentrun.analyst.language.scanning import is_chinese
from agentrun.analyst.language.vocabulary import HIGH, LOW, MEAN, TEMPERATURE
from agentrun.analyst.language.wording import Json, leaves
from benchmark.contracts.errors import Refusal
from benchmark.operators import calls
from benchmark.operators.series import RAIN, UNITS, CannotCompute
from benchmark.readers.units import conversion

_UNIT_OPTIONS = {
    "degC": ["K", "°C", "°F"],
    "mm": ["mm/day", "kg m-2 s-1", "mm", "inches"],
    "m s-1": ["m/s", "knots"],
    "hPa": ["Pa", "hPa"],
}
_LEVELS = {
    "value",
    "level",
    "mean",
    "highest",
    "lowest",
    "maximum",
    "minimum",
    "base_mean",
    "early_mean",
    "late_mean",
    "low",
    "high",
}
_DIFFERENCES = {
    "slope_per_decade",
    "slope_low",
    "slope_high",
    "anomaly",
    "standard_deviation",
    "base_standard_deviation",
    "median",
    "lower_quartile",
    "upper_quartile",
}
_OF_SINGLE_VALUES = ("return_level", "quantile", "threshold_count")


def variable_for(name: str | None, query: Query, data: Data) -> str:
    held = data.variables
    if name is None:
        if len({UNITS[variable] for variable in held}) > 1:
            raise Unclear("variable", held)
        name = TEMPERATURE if UNITS[held[0]] == "degC" else held[0]
    if name == TEMPERATURE:
        counted = query.threshold is not None
        cold = query.statistic == "min" or query.focus == "minimum" or (counted and "<" in query.comparison)
        hot = (
            query.statistic == "max"
            or query.focus == "maximum"
            or counted
            or query.operator == "return_level"
        )
        order = (LOW, MEAN, HIGH) if cold else (HIGH, MEAN, LOW) if hot else (MEAN, HIGH, LOW)
        name = next((variable for variable in (*order, "sea_surface_temperature") if variable in held), MEAN)
    if name not in held:
        raise CannotCompute("", "no_variable", variable=name, held=held)
    return name


def _scale(units: str, variable: str) -> tuple[float, float]:
    like = RAIN[0] if variable in RAIN else MEAN if UNITS[variable] == "degC" else variable
    try:
        return conversion(units.removesuffix("/day"), like)
    except Refusal as refusal:
        raise CannotCompute("", "wrong_units", units=units) from refusal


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
    try:
        return data.select(_fields(query, variable, data), place, units)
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
    ahead = (target or end or 0) >= this_year or (query.future and (target or end or 0) > last)
    loose = operator in ("describe", "anomaly") or (operator == "trend" and query.vague_change)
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
    if query.threshold is None and (query.operator == "threshold_count" or query.statistic == "count"):
        raise Unclear("threshold")
    if query.operator == "quantile" and query.percentile is None:
        raise Unclear("percentile", "percentile")
    if query.operator == "return_level" and query.return_period is None and query.threshold is None:
        raise Unclear("return_period", "return_period")


def _converted(result: Json, operator: str, units: str, variable: str) -> Json:
    factor, offset = _scale(units, variable)
    found: Json = {"units": units}
    for path, value in leaves(result).items():
        name = path.rpartition(".")[2]
        if name in _LEVELS | _DIFFERENCES:
            level = name in _LEVELS and not (operator == "anomaly" and name in ("low", "high"))
            if not (operator == "correlation" and name in ("low", "high")):
                found[path] = (
                    value - offset * (level or (name, operator) == ("median", "quantile"))
                ) / factor
    return found


def _label(place: Place | None, data: Data, chinese: bool) -> str:
    if place is None:
        return data.stations[0] if len(data.stations) == 1 else phrases.NAMES["everywhere"][chinese]
    return next((name for name in place.names if is_chinese(name) == chinese), place.names[0])


def run(query: Query, data: Data, units: Mapping[str, str], this_year: int, chinese: bool) -> Json:
    """The call: `operator`, `arguments`, `result`, and `data`, which says what was read."""
    _require(query)
    variable, place = variable_for(query.variable, query, data), _place(query.place, data)
    found = _select(query, variable, place, data, units)
    latitudes = [own.latitude[place.points_of(own)] if place else own.latitude for own in data.fields[:1]]
    southern = bool(len(latitudes[0]) and (latitudes[0] < 0).all())
    if southern and query.season:
        query = query.model_copy(update={"months": tuple((month + 5) % 12 + 1 for month in query.months)})
    query = _in_time(query, found, variable, this_year)
    if query.operator in _OF_SINGLE_VALUES or query.focus in ("maximum", "minimum"):
        found.members = [max(found.members, key=lambda member: len(member.series.stamps))]
    other_variable, other_place, others = None, _place(query.other_place, data), []
    if query.operator in ("correlation", "analogues") and (query.other_variable or other_place):
        other_variable = variable_for(query.other_variable or variable, query, data)
        others = _select(query, other_variable, other_place or place, data, units).members
    elif query.operator == "correlation":
        raise Unclear("second", [name for name in data.variables if name != variable])
    given: dict[str, Any] = query.model_dump(include=set(calls.Arguments.model_fields))
    stated_units = (
        query.threshold_units
        or (query.answer_units if query.threshold is not None else "")
        or UNITS[variable]
    )
    if query.threshold is not None:
        factor, offset = _scale(stated_units, variable)
        given["threshold"] = round(query.threshold * factor + offset, 6)
        if not query.threshold_units and stated_units == "degC" and query.threshold > 60:
            raise Unclear("threshold", [f"{query.threshold:g} °F"])
    args = calls.Arguments(**given)
    result = calls.run(args, found.members, others).model_dump(mode="json")
    wanted = query.answer_units or stated_units
    if result["units"] == UNITS[variable] and _scale(wanted, variable) != (1.0, 0.0):
        result["converted"] = _converted(result, args.operator, wanted, variable)
    member = found.members[0]
    scenarios = {m.scenario for m in found.members} - {"", "historical"}
    arguments = args.model_dump(mode="json", exclude={"operator"}) | {
        **query.model_dump(include={"place", "other_place", "model", "scenario", "focus"}),
        "variable": variable,
        "other_variable": other_variable,
        "statistic": args.statistic_of(variable),
        "place_name": _label(place, data, chinese),
        "other_place_name": _label(other_place, data, chinese) if other_place else None,
        "stated_threshold": query.threshold,
        "stated_units": stated_units,
    }
    if args.operator not in ("analogues", "extrapolation"):
        arguments |= {key: arguments[key] or result[key] for key in ("start_year", "end_year")}
    facts = found.facts()
    facts |= {
        "origin": " ".join([member.model if facts["models"] == 1 else "", *sorted(scenarios)]).strip(),
        "projection": args.operator == "extrapolation"
        or bool(member.model and result["end_year"] > (2005 if scenarios else this_year)),
        "outline": bool(place and len(place.outline) > 2 and place in built_in()),
        "southern": southern,
        "simulated": data.simulated,
    }
    return {"operator": args.operator, "arguments": arguments, "result": result, "data": facts}
