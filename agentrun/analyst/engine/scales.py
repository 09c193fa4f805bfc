"""Between the operators' units and those of the data and the question."""

from agentrun.analyst.language.amounts import unit_named
from agentrun.analyst.language.vocabulary import MEAN, RANGE
from agentrun.analyst.language.wording import Json, leaves
from benchmark.contracts.errors import Refusal
from benchmark.operators.series import RAIN, UNITS, CannotCompute
from benchmark.readers.units import conversion

_LEVELS = {"value", "level", "mean", "highest", "lowest", "maximum", "minimum", "low", "high"}
_LEVELS |= {"base_mean", "early_mean", "late_mean"}
_DIFFERENCES = {"slope_per_decade", "slope_low", "slope_high", "anomaly", "difference", "total", "median"}
_DIFFERENCES |= {"standard_deviation", "base_standard_deviation", "lower_quartile", "upper_quartile"}
_SPOKEN = ("degF", "inch", "km/h", "mph", "knot")
_HOTTEST_DEGC = 60


def scale(units: str, variable: str) -> tuple[float, float]:
    """The factor and offset that take these units to the operators'."""
    like = RAIN[0] if variable in RAIN else MEAN if UNITS[variable] == "degC" else variable
    try:
        factor, offset = conversion(units.removesuffix("/day"), like)
    except Refusal as refusal:
        raise CannotCompute("", "wrong_units", units=units) from refusal
    return factor, 0.0 if variable == RANGE else offset


def usual_units(stated: str, variable: str) -> str:
    """The data's own where people speak in them. Nobody wants rain in kg m-2 s-1."""
    named = (
        "inch" if "in" in stated.lower().replace("/", " ").split() else unit_named(stated.replace("℉", "°F"))
    )
    return named if named in _SPOKEN else UNITS[variable]


def likely_units(threshold: float | None, own: str) -> str:
    """Of a threshold that names none: the data's, but 90 degrees can only be Fahrenheit."""
    return "degF" if own == "degC" and (threshold or 0) > _HOTTEST_DEGC else own


def canonical(value: float | None, units: str, variable: str) -> float | None:
    if value is None:
        return None
    factor, offset = scale(units, variable)
    return round(value * factor + offset, 6)


def converted(result: Json, operator: str, units: str, variable: str) -> Json:
    factor, offset = scale(units, variable)
    found: Json = {"units": units}
    for path, value in leaves(result).items():
        name = path.rpartition(".")[2]
        if name in _LEVELS | _DIFFERENCES and not (operator == "correlation" and name in ("low", "high")):
            level = name in _LEVELS and not (operator == "anomaly" and name in ("low", "high"))
            found[path] = (value - offset * (level or (name, operator) == ("median", "quantile"))) / factor
    return found
