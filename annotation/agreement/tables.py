"""Reads a table of ratings: long (a row a rating) or wide (a row an item, a column a rater)."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from annotation.agreement.coefficients import Level
from benchmark.contracts.errors import Refusal
from benchmark.readers.tabular import Table, read_table

_ITEMS = "item|unit|subject|target|case|patient|episode|document|doc|task|sample|text|message|claim|event"
_RATERS = "rater|annotator|coder|judge|expert|observer|reviewer|worker|labeller|labeler"
_VALUES = "value|rating|label|score|answer|category|code|response|judgement|judgment|grade|annotation"
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def _named(table: Table, words: str) -> str | None:
    for word in words.split("|"):
        for key in table.columns:
            if re.fullmatch(rf"({word})s?(_?(id|no|number|name))?", key):
                return key
    return None


def _first_names_rows(table: Table) -> bool:
    """Whether a first column with an unknown heading holds names, and not one more rater's ratings."""
    first, *rest = table.columns
    stems = [re.sub(r"_?(\d+|(?<=_)[a-z])$|^[a-z]$", "", key) for key in table.columns]
    if len(rest) < 2 or (table.headings[first] != "1" and stems[0] == stems[1]):
        return False
    names = table.labels(first)
    if not names.is_unique or (names == "").any():
        return False
    if not names.str.fullmatch(_NUMBER).all():
        return not names.isin(table.cells[rest].to_numpy().ravel()).any()
    return len(names) > 2 and names.str.isdigit().all() and bool((names.astype(float).diff()[1:] == 1).all())


def _values(table: Table, column: str, level: Level, order: Sequence[str]) -> pd.Series:
    if level != "nominal" and not order:
        try:
            values = table.numbers(column)
        except Refusal as refusal:
            hint = "; for words, give their order with --order" if level == "ordinal" else ""
            raise Refusal(f"{refusal}{hint}") from None
        if np.isinf(values).any():
            table.refuse(column, np.isinf(values), "is not a finite number")
        if level == "ratio" and (values < 0).any():
            table.refuse(column, values < 0, "is negative, which a ratio scale has no room for")
        return values
    # "None" is a risk level, not a missing rating.
    raw = table.raw(column)
    texts = raw.where(raw.str.casefold().isin(["none", *map(str.casefold, order)]), table.texts(column))
    words = texts.map(
        lambda x: f"{float(x.replace(',', '.')):.15g}" if _NUMBER.fullmatch(x) else x.casefold()
    )
    if order and (unknown := (words != "") & ~words.isin([name.casefold() for name in order])).any():
        table.refuse(column, unknown, f"is none of {', '.join(order)}")
    return words.mask(words == "")


def read_ratings(
    path: str | Path, level: Level, *, order: Sequence[str] = (), question: str = ""
) -> tuple[pd.DataFrame, list[str]]:
    """The ratings, and the names of the values 1, 2, 3... if they were words."""
    table = read_table(path)
    if all(_NUMBER.fullmatch(heading) for heading in table.headings.values()) and list(
        table.headings.values()
    ) != [str(n + 1) for n in range(len(table.columns))]:
        table = read_table(path, header=False)
    if asked := table.find("question"):
        question = question or next(iter(table.raw(asked)), "")
        table = table.where(table.raw(asked) == question)
    if table.find("role"):  # An export: an arbitrator or a reviewer is no independent rater.
        table = table.where(~table.raw("role").isin(["arbitrator", "reviewer", "gold"]))
    item, rater, value = (
        _named(table, f"{_ITEMS}|id|no|name|index|row"),
        _named(table, _RATERS),
        _named(table, _VALUES),
    )
    if (
        rater
        and len(table.columns) == 3
        and bool(item) != bool(value)
        and table.raw(rater).duplicated().any()
    ):
        other = next(key for key in table.columns if key not in (item, rater, value))
        item, value = item or other, value or other
    if item and rater and value:
        names = {
            key: table.labels(column, required=True) for key, column in (("item", item), ("rater", rater))
        }
        groups = {key: table.texts(key) for key in ("stratum", "institution") if table.find(key)}
        ratings = pd.DataFrame({**names, "value": _values(table, value, level, order), **groups})
    else:
        ratings = _from_wide(table, item, rater, level, order)
    ratings = ratings.dropna(subset="value").reset_index(drop=True)
    if ratings.empty:
        raise Refusal(f"{path}: the table holds no rating")
    if level != "nominal" and not order:
        return ratings, []
    categories = [name.casefold() for name in order] or sorted(set(ratings["value"]))
    codes = {name: float(number) for number, name in enumerate(categories, 1)}
    return ratings.assign(value=ratings["value"].map(codes).astype(float)), categories


def _from_wide(
    table: Table, item: str | None, rater: str | None, level: Level, order: Sequence[str]
) -> pd.DataFrame:
    first = table.columns[0]
    turned = not item and rater == first and table.raw(first).is_unique  # A row a rater.
    names = item or (first if turned or _first_names_rows(table) else None)
    aside = (names, "comment", "comments", "note", "notes", "stratum")
    columns = [key for key in table.columns if key not in aside]
    if names == item != first and _first_names_rows(table):  # Row numbers, as R and pandas write them.
        columns.remove(first)
    if len(columns) < 2:
        raise Refusal(
            f"{table.origin}the header needs a column for each of two or more raters, or the columns "
            "item, rater and value"
        )
    rows = table.labels(names, required=True) if names else table.cells.index.astype(str)
    if names and rows.duplicated().any():
        table.refuse(
            names, rows.duplicated(), "is repeated; a long table needs the columns item, rater and value"
        )
    across, down = ("item", "rater") if turned else ("rater", "item")
    groups = {"stratum": table.texts("stratum")} if table.find("stratum") else {}
    return pd.concat(
        pd.DataFrame(
            {down: rows, across: table.headings[key], "value": _values(table, key, level, order), **groups}
        )
        for key in columns
    )
