"""Expected numbers come from the arrays below through NumPy and SciPy, never from the operators."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy import stats

from agentrun.analyst.charts import chart_of
from agentrun.analyst.data.opening import open_files
from agentrun.analyst.engine.turns import ask
from agentrun.analyst.language.checker import objections
from agentrun.llm import connect
from tests.support.model_server import scripted_model

TOWNS, YEARS, RANDOM = ["Vancouver", "Amos"], np.arange(1962, 2021), np.random.default_rng(1)
DAYS = {
    "ALL": (0, 365),
    "DJF": (-31, 59),
    "MAM": (59, 151),
    "JJA": (151, 243),
    "SON": (243, 334),
    "JUL": (181, 212),
}
TIME = np.arange(len(YEARS) * 365)
VALUES = {
    "T": 14 - 9 * np.cos(TIME * 2 * np.pi / 365) + TIME * 8e-5 + RANDOM.normal(0, 4, (2, len(TIME))),
    "P": RANDOM.gamma(0.4, 8, (2, len(TIME))),
}
MODELS = 283 + np.outer([0.02, 0.03, 0.05], np.arange(151)) + RANDOM.normal(0, 0.3, (3, 151))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, axes = tmp_path_factory.mktemp("climate"), ("location", "time")
    xr.Dataset(
        {
            "tasmax": (axes, VALUES["T"] + 273.15, {"units": "K"}),
            "pr": (axes, VALUES["P"] / 86400, {"units": "kg m-2 s-1"}),
        },
        {"location": TOWNS, "time": ("time", TIME, {"units": "days since 1962-01-01", "calendar": "noleap"})},
    ).to_netcdf(folder / "towns.nc")
    time = ("time", np.arange(151) * 360, {"units": "days since 1950-07-01", "calendar": "360_day"})
    xr.Dataset(
        {"tas": (("model", "time"), MODELS, {"units": "K"})}, {"model": ["m-a", "m-b", "m-c"], "time": time}
    ).to_netcdf(folder / "models.nc")
    return open_files([folder / "towns.nc"]), open_files([folder / "models.nc"])


def expected(kind, variable, at="Vancouver", season="ALL", span="1962-2020", base="1991-2020", **more):
    """The operator, the field and its value."""
    (first, last), (start, end) = map(int, span.split("-")), DAYS[season]
    row = VALUES[variable][TOWNS.index(at)]
    days = {y: row[n * 365 + start : n * 365 + end] for n, y in enumerate(YEARS) if n or start >= 0}
    each = {year: own.sum() if variable == "P" else own.mean() for year, own in days.items()}
    years = [year for year in each if first <= year <= last]
    values, (low, high) = [each[year] for year in years], map(int, base.split("-"))
    line = stats.theilslopes(list(each.values()), list(each))
    return {
        "trend": lambda: ("trend", "slope_per_decade", 10 * stats.theilslopes(values, years).slope),
        "mean": lambda: ("describe", "mean", np.mean(values)),
        "top": lambda: ("describe", "highest_year", max(each, key=each.get)),
        "peak": lambda: ("describe", "maximum", row.max()),
        "anomaly": lambda: (
            "anomaly",
            "anomaly",
            np.mean(values) - np.mean([v for y, v in each.items() if low <= y <= high]),
        ),
        "quantile": lambda: (
            "quantile",
            "value",
            np.percentile(row[np.isin(TIME % 365, np.arange(start, end) % 365)], float(more["q"])),
        ),
        "count": lambda: ("threshold_count", "count", (row > float(more["over"])).sum()),
        "level": lambda: (
            "return_level",
            "level",
            gev_level(row.reshape(-1, 365).max(axis=1), float(more["period"])),
        ),
        "correlation": lambda: (
            "correlation",
            "r",
            stats.pearsonr(values, VALUES["P"][TOWNS.index(at)].reshape(-1, 365).sum(axis=1))[0],
        ),
        "analogue": lambda: (
            "analogues",
            "analogues.0.year",
            sorted(each, key=lambda y: abs(each[y] - each[first]))[1],
        ),
        "future": lambda: ("extrapolation", "value", line.intercept + line.slope * first),
        "models": lambda: (
            "multi_model",
            "scenarios.0.median",
            np.median(MODELS[:, first - 1950 : last - 1949].mean(1) - MODELS[:, 41:71].mean(1)),
        ),
    }[kind]()


def gev_level(maxima, period):
    return stats.genextreme.isf(
        1 / period, *stats.genextreme.fit(maxima, 0, loc=maxima.mean(), scale=maxima.std())
    )


def is_right(reply, kind, *details):
    if kind in ("clarify", "refused", "unanswered"):
        return reply.status == kind or (kind == "unanswered" and not reply.calls)
    if kind == "says" or not reply.calls:
        return kind == "says" and details[0] in reply.answer
    operator, field, value = expected(kind, details[0], **dict(item.split("=") for item in details[1:]))
    found = reply.calls[0]["result"]
    if reply.calls[0]["operator"] != operator or f"result.{field}" not in [
        p.field.replace("converted.", "") for p in reply.pieces
    ]:
        return False
    for key in field.split("."):
        found = found[int(key) if key.isdigit() else key]
    return found == pytest.approx(value, rel=1e-3 if kind == "level" else 1e-5)


@pytest.mark.parametrize("name", ["questions", "further_questions"])
def test_questions_are_answered_with_supported_numbers(files, name):
    lines = [
        line.split("|")
        for line in Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()[1:]
    ]
    wrong = []
    for language in (0, 1):
        context = None
        for line in lines:
            data = files[line[2].startswith("models")]
            reply = ask(
                line[language].lstrip("+"), data, context if line[0][0] == "+" else None, this_year=2026
            )
            context = reply.context
            wrong += [] if is_right(reply, *line[2].split()) else [f"{line[language]} -> {reply.answer}"]
            for call in reply.calls:
                assert chart_of(call, bool(language)).marks
                texts = [reply.answer, *("".join(p.text for p in layer) for layer in reply.layers.values())]
                assert not [
                    fault for text in texts for fault in objections(text, call, whole_answer=False)
                ], texts
                assert not language or len(reply.answer) <= 100 or line[2].startswith("says")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("addition", "caught"),
    [
        ("", ""),
        (", 7.77 °C in all", "7.77"),
        (", a record high", "record"),
        (", twice as fast", "twice"),
        ("，创历史新高", "新高"),
    ],
)
def test_a_model_that_adds_a_number_or_a_claim_is_caught(files, monkeypatch, addition, caught):
    template = ask("Is Amos warming?", files[0]).answer
    worded = template.replace("per decade", f"each decade{addition}")
    with scripted_model(
        monkeypatch, [{"operator": "trend", "variable": "air_temperature_max", "place": "Amos"}, worded]
    ):
        reply = ask("Amos, toastier or what?", files[0], model=connect())
    assert reply.answer == (template if caught else worded)
    assert caught in " ".join(reply.objections)


def test_real_files(real_data):
    station = open_files([real_data / "stations/ghcnd/USW00003870.dly"])
    assert "41.7 °C (2012-07-01)" in ask("What was the hottest day?", station).answer
    assert "236.7 mm (1995-08-26)" in ask("wettest day", station).answer
    split = ask("winter temperature trend", open_files((real_data / "climate/cmip").glob("*HadGEM2*")))
    assert "50 complete years of 2006–2055" in split.answer
    unitless = open_files([real_data / "climate/cmip/cmip5_tas_pnw_mon.nc"])
    first = ask("How much warmer will it be by the end of the century?", unitless)
    assert first.status == "clarify"
    assert ask("°C", unitless, first.context).status == "clarify"
    assert "not a forecast" in ask("K", unitless, first.context).answer


@pytest.mark.parametrize(
    "question",
    [
        "Compare the 1970s with the 2010s temperature in Amos",
        "How does Amos temperature differ between 2010-2019 and 1970-1979?",
        "比较一下阿莫斯70年代和2010年代的气温",
    ],
)
def test_the_earlier_of_two_compared_periods_is_the_base(files, question):
    reply = ask(question, files[0])
    assert is_right(reply, "anomaly", "T", "at=Amos", "span=2010-2019", "base=1970-1979"), reply.answer


def test_an_incomplete_period_is_refused_with_the_rule(files):
    assert "half of each month" in ask("Amos temperature anomaly in winter 1962", files[0]).answer


@pytest.mark.parametrize("question", ["Are downpours getting worse in Amos?", "阿莫斯的极端降水在增加吗"])
def test_a_trend_of_heavy_rain_is_of_the_wettest_days(files, question):
    slope = 10 * stats.theilslopes(VALUES["P"][1].reshape(-1, 365).max(axis=1)).slope
    assert ask(question, files[0]).calls[0]["result"]["slope_per_decade"] == pytest.approx(slope, rel=1e-4)


@pytest.mark.parametrize(
    "question",
    ["Is temperature getting more variable?", "Is Amos warming faster than before?"],
)
def test_another_statistic_is_not_answered_with_the_trend_of_the_mean(files, question):
    assert ask(question, files[0]).status == "refused"


def test_a_count_of_one_year_claims_no_average_or_range(files):
    answer = ask("How many days above 25 degrees in Amos in 1990?", files[0]).answer
    assert "days in 1990." in answer and "average" not in answer and "range" not in answer
