"""Files in the layouts that people bring, each with a value worked out apart from the product."""

import io
import json
from functools import reduce

import pytest
from django.core.management import call_command

from benchmark.contracts.errors import Refusal
from tests.conftest import SOURCE_ROOT

FOLDER = SOURCE_ROOT.parent / "shared" / "inputs"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8")) if FOLDER.is_dir() else []
ASKED = {
    "fleiss_counts": ("--layout counts", ["--layout", "counts"]),
    "rclimdex": (
        "--header-row 0",
        [
            "--header-row=0",
            *(f"--column={n}={role}" for n, role in enumerate(["year", "month", "day", "rain"], 1)),
        ],
    ),
    "gev_yearly_maxima": ("yearly maxima", []),
}
"""The cases that ask: what the question names, and the options that settle it."""


def run(name, *arguments):
    call_command(name, *arguments, stdout=(output := io.StringIO()))
    document = json.loads(output.getvalue())
    if document.get("status", "answered") != "answered":
        raise Refusal(document["answer"])
    return document


@pytest.mark.parametrize("case", CASES or [None], ids=lambda case: case and case["name"])
def test_a_file_gives_its_value_at_once_or_after_a_true_question(case):
    if case is None:
        pytest.skip(f"the cases are absent: there is no {FOLDER}")
    command = [word.replace("{}", str(FOLDER / case["file"])) for word in case["command"]]
    if case["name"] in ASKED:
        assert case["may_ask"]
        cause, options = ASKED[case["name"]]
        with pytest.raises(Refusal, match=cause):
            run(*command)
        command += options
        command[1] += "" if options else " The values are yearly maxima."
    found = reduce(
        lambda at, key: at[int(key) if key.isdigit() else key], case["path"].split("."), run(*command)
    )
    assert found == pytest.approx(case["expected"], abs=case["tolerance"])
