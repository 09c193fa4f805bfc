"""Every file in `wordings/` is run. A line is `question | expression`, and pandas evaluates the expression.

It sees the simulated daily series `high`, `low`, `mean` (°C) and `rain` (mm) of 1990-2011, and `pd`, `np`, `yearly`,
`monthly`, `longest`, `date` and `trend` (Theil-Sen, a decade). Its value must be in the answer's first sentence: a
number as a linked figure, a text as it is, or a tuple of both. `None` means that the question must not be answered.
"""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from agentrun.analyst.charts import chart_of
from agentrun.analyst.data.opening import open_files
from agentrun.analyst.engine.query import Context
from agentrun.analyst.engine.turns import answer_query, ask
from agentrun.llm import connect
from tests.support.model_server import scripted_model

DAYS, RANDOM = pd.date_range("1990", "2011-12-31"), np.random.default_rng(7)
HIGH = pd.Series(
    22 - 11 * np.cos((DAYS.day_of_year - 15) / 58.1) + RANDOM.normal(0, 4, len(DAYS)), DAYS
).round(1)
LOW = (HIGH - RANDOM.uniform(6, 15, len(DAYS))).round(1)
RAIN = pd.Series(RANDOM.gamma(0.7, 15, len(DAYS)) * (RANDOM.random(len(DAYS)) < 0.31), DAYS).round(1)
NAMES = {
    **{"high": HIGH, "low": LOW, "mean": (HIGH + LOW) / 2, "rain": RAIN, "pd": pd, "np": np},
    "yearly": lambda series: series.groupby(series.index.year),
    "monthly": lambda series: series.resample("MS"),
    "longest": lambda flags: flags.groupby((~flags).cumsum()).sum().max(),
    "trend": lambda series: 10 * stats.theilslopes(series.groupby(series.index.year).mean()).slope,
    "date": lambda time: f"{time:%Y-%m-%d}",
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("wordings") / "simulated.csv"
    pd.DataFrame({"tmax (°C)": HIGH, "tmin (°C)": LOW, "rain (mm)": RAIN}).to_csv(path, index_label="date")
    return open_files([path])


def says(reply, expected):
    if isinstance(expected, tuple):
        return all(says(reply, part) for part in expected)
    conclusion = re.split(r"\. [A-Z]|。", reply.answer)[0].removeprefix(reply.calls[0]["computed"])
    if isinstance(expected, str):
        return expected in conclusion
    figures = re.findall(r"(?<![\d.])-?\d+(?:\.\d+)?", re.sub(r"\d{4}-\d\d-\d\d", "", conclusion))
    return any(
        abs(float(own) - expected) <= 0.501 * 10 ** -max(len(own.partition(".")[2]), 1) for own in figures
    )


def verdict(reply, expected):
    if not reply.calls:
        return "right" if expected is None else "not answered"
    return "right" if expected is not None and says(reply, expected) else "answered as another question"


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("wordings").glob("*.txt")), ids=lambda path: path.stem
)
def test_every_question_gets_the_value_that_pandas_gives(data, file):
    tally, missed = Counter(), []
    for line in file.read_text("utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            question, _, expression = line.partition(" | ")
            reply, expected = ask(question, data, this_year=2026), eval(expression, dict(NAMES))
            tally[found := verdict(reply, expected)] += 1
            missed += [f"{found}: {question} (expected {expected}) -> {reply.answer}"] * (found != "right")
            for call in reply.calls:
                assert reply.answer.startswith(call["computed"])
                assert len(reply.answer) <= 100 or not reply.context.chinese
                chart_of(call, reply.context.chinese)
    print(file.name, dict(tally), *missed, sep="\n")
    assert tally and not missed


def test_an_unknown_word_is_named_and_can_be_passed_over(data):
    first = ask("What was the wettest month of 2003, matey?", data)
    assert first.status == "clarify" and "matey" in first.answer
    wettest = ask(first.options[-1], data, first.context)
    assert says(wettest, RAIN["2003"].resample("MS").sum().max())
    assert says(ask("and the driest?", data, wettest.context), RAIN["2003"].resample("MS").sum().min())


def test_answers_and_charts_are_in_the_units_of_the_data(tmp_path):
    pd.DataFrame({"High (°F)": HIGH * 1.8 + 32}).to_csv(path := tmp_path / "f.csv", index_label="date")
    data = open_files([path])
    assert says(ask("How many days were above 86?", data), (HIGH > 30).sum())
    released = Context(
        version=1, query={"operator": "threshold_count", "threshold": 30, "threshold_units": ""}
    )
    assert says(answer_query(released.query, data, released, 2026), (HIGH > 30).sum())
    reply = ask("average temperature in 2003", data)
    assert says(reply, (HIGH["2003"].mean() * 1.8 + 32, "°F"))
    assert reply.calls[0]["result"]["mean"] == pytest.approx(HIGH["2003"].mean())
    chart = chart_of(reply.calls[0], False)
    assert (chart.y_label, sum(len(mark.points) for mark in chart.marks)) == ("°F", 12)


@pytest.mark.parametrize(
    ("step", "objection"),
    [
        (ValueError("no such model"), "failed"),
        ({"operator": "describe", "variable": "precipitation_amount"}, "months"),
    ],
)
def test_a_model_that_fails_or_drops_a_part_of_the_question_is_reported(data, monkeypatch, step, objection):
    with scripted_model(monkeypatch, lambda body: step):
        reply = ask("May rainfall on average?", data, model=connect())
    assert says(reply, RAIN[DAYS.month == 5].sum() / 22)
    assert objection in reply.objections[0]
