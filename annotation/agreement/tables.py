"""Reads a table of ratings: a row a rating, a row an item, a row a rater, or counts by category."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from annotation.agreement.coefficients import Level
from benchmark.contracts.errors import Refusal
from benchmark.readers import codes
from benchmark.readers.corrections import IGNORE, NONE, Corrections, Question
from benchmark.readers.tabular import Table, read_table, roles

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d{1,2})?")
_MOST_COUNTED = 2_000_000
_NO_RATING = ("*", "**", "skip", "skipped")
_REMARKS = re.compile(
    r"(comment|note|remark|text|sentence|content|description|url|date|time\w*|备注|文本|内容)s?"
)
_RATER = re.compile(rf"({roles.RATINGS['rater']})[ _.-]?\w{{1,3}}", re.I)


class Ratings(NamedTuple):
    rows: pd.DataFrame
    categories: list[str]
    """The names of the values 1, 2, 3... if they were words."""
    read: dict[str, Any]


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
            values = table.numbers(column, _NO_RATING)
        except Refusal as refusal:
            hint = "; for words, give their order with --order" if level == "ordinal" else ""
            raise Refusal(f"{refusal}{hint}") from None
        values = values.mask(values.isin(codes.stated_codes(table.corrections.missing)))
        if np.isinf(values).any():
            table.refuse(column, np.isinf(values), "is not a finite number")
        if level == "ratio" and (values < 0).any():
            table.refuse(column, values < 0, "is negative, which a ratio scale has no room for")
        return values
    # "None" is a risk level, not a missing rating.
    raw = table.raw(column)
    texts = raw.where(
        raw.str.casefold().isin(["none", *map(str.casefold, order)]), table.texts(column, _NO_RATING)
    )
    words = texts.map(
        lambda x: f"{float(x.replace(',', '.')):.15g}" if _NUMBER.fullmatch(x) else x.casefold()
    )
    if order and (unknown := (words != "") & ~words.isin([name.casefold() for name in order])).any():
        table.refuse(column, unknown, f"is none of {', '.join(order)}")
    return words.mask(words == "")


def read_ratings(
    path: str | Path,
    level: Level,
    *,
    order: Sequence[str] = (),
    question: str = "",
    corrections: Corrections = NONE,
) -> tuple[pd.DataFrame, list[str]]:
    """The ratings, and the names of the values 1, 2, 3... if they were words."""
    return ratings_in(path, level, order=order, question=question, corrections=corrections)[:2]


def ratings_in(
    path: str | Path,
    level: Level,
    *,
    order: Sequence[str] = (),
    question: str = "",
    corrections: Corrections = NONE,
) -> Ratings:
    expect = [roles.expected(roles.RATINGS, role) for role in ("item", "rater")]
    table = read_table(path, expect, corrections=corrections)
    headings = list(table.headings.values())
    if all(map(_NUMBER.fullmatch, headings)) and headings != [str(n + 1) for n in range(len(headings))]:
        table = read_table(path, header=False, corrections=corrections)
    table = with_rating_roles(table)
    if table.find("question"):
        table = table.where(table.raw("question") == (question or next(iter(table.raw("question")), "")))
    if table.find("role"):  # An export: an arbitrator or a reviewer is no independent rater.
        table = table.where(~table.raw("role").isin(["arbitrator", "reviewer", "gold"]))
    layout: str = corrections.layout or ("long" if _is_long(table) else "")
    if layout == "long":
        names = {role: table.labels(role, required=True) for role in ("item", "rater")}
        groups = {key: table.texts(key) for key in ("stratum", "institution") if table.find(key)}
        ratings = pd.DataFrame({**names, "value": _values(table, "value", level, order), **groups})
    else:
        table, layout = _wide_roles(table, layout)
        ratings = (
            _from_counts(table, level, order)
            if layout == "counts"
            else _from_wide(table, layout, level, order)
        )
    ratings = ratings.dropna(subset="value").reset_index(drop=True)
    if ratings.empty:
        raise Refusal(f"{path}: the table holds no rating")
    _ask_about_codes(table, ratings["value"])
    read = roles.shown(table) | {"layout": layout, "missing": list(corrections.missing)}
    if level != "nominal" and not order:
        return Ratings(ratings, [], read)
    categories = [name.casefold() for name in order] or sorted(set(ratings["value"]))
    numbers = {name: float(number) for number, name in enumerate(categories, 1)}
    return Ratings(ratings.assign(value=ratings["value"].map(numbers).astype(float)), categories, read)


def _ask_about_codes(table: Table, values: pd.Series) -> None:
    sure, doubtful = codes.suspect_codes(pd.to_numeric(values, errors="coerce").to_numpy(float))
    if (sure or doubtful) and not table.corrections.missing:
        raise Question(table.origin + codes.ask_about([*sure, *doubtful][0], "the ratings"))


def _column(table: Table, role: str) -> str | None:
    return next((key for key, own in table.roles.items() if own == role), None)


def _is_long(table: Table) -> bool:
    return (
        all(_column(table, role) for role in ("item", "rater", "value"))
        and list(table.roles.values()).count("rater") == 1
    )


def with_rating_roles(table: Table) -> Table:
    """Where raters repeat down a column, an unnamed item or value is found by its content. Repeats are dropped."""
    table = roles.with_roles(table, roles.RATINGS)
    item, rater, value = (_column(table, role) for role in ("item", "rater", "value"))
    if entry := _column(table, "entry"):
        table = table.where(
            ~table.cells.duplicated(list(filter(None, (entry, item, rater, value, table.find("question")))))
        )
    if not rater or bool(item) == bool(value) or not table.raw(rater).duplicated().any():
        return table
    free = [key for key in table.columns if key not in table.roles]
    if item and len(free) > 1:  # What was rated is the same in all of an item's rows.
        free = [key for key in free if not _REMARKS.fullmatch(key)]
        free = [key for key in free if table.cells.groupby(item)[key].nunique().max() > 1] or free
    role = "value" if item else "item"
    if len(free) > 1:
        names = ", ".join(table.headings[key] for key in free)
        raise Question(f"{table.origin}any of {names} could be the {role}; choose with --column NAME={role}")
    return replace(table, roles=table.roles | dict.fromkeys(free, role))


def _stands_apart(table: Table, key: str, others: list[str]) -> bool:
    """Whether a column holds words that no other has, and more kinds of them: a text, not a rater's labels."""
    own, rest = set(table.texts(key).str.casefold()) - {""}, table.cells[[k for k in others if k != key]]
    theirs = {cell.casefold() for cell in pd.unique(rest.to_numpy().ravel())}
    return len(others) > 2 and bool(own) and own.isdisjoint(theirs) and not all(map(_NUMBER.fullmatch, own))


def _layout(table: Table, names: str | None, columns: list[str]) -> str:
    rows = table.cells[columns].apply(pd.to_numeric, errors="coerce")
    sums = rows.fillna(0).sum(axis=1)
    even = sums.nunique() == 1 and sums.iloc[0] > 1 and (rows.fillna(0) % 1 == 0).all().all()
    if even and len(rows) > 4 and len(rows.drop_duplicates()) > 2:
        raise Question(
            f"{table.origin}every row adds up to {sums.iloc[0]:g}, so the cells may count raters by category; "
            "say so with --layout counts, or give --layout wide if each column is a rater"
        )
    if names and (table.roles.get(names) == "rater" or table.raw(names).str.fullmatch(_RATER).all()):
        return "raters-as-rows"
    named = any(_RATER.fullmatch(table.headings[key]) for key in columns) or _column(table, "item")
    if len(columns) > max(2 * len(rows), 8) and not named:
        raise Question(
            f"{table.origin}it has {len(rows)} rows and {len(columns)} columns, so each row may be a rater; "
            "say so with --layout raters-as-rows, or give --layout wide if each column is one"
        )
    return "wide"


def _wide_roles(table: Table, layout: str) -> tuple[Table, str]:
    """The column that names the rows is `item` or `rater`, and those of ratings are `value`."""
    first, stated = table.columns[0], {table.key_of(name) for name in table.corrections.columns}
    raters_first = table.roles.get(first) == "rater" and first not in stated and table.raw(first).is_unique
    names = _column(table, "item") or (first if raters_first or _first_names_rows(table) else None)
    if layout == "raters-as-rows" and table.roles.get(first) == "rater":
        names = first
    free = [
        key for key in table.columns if key != names and table.roles.get(key, "value") in ("value", "rater")
    ]
    if names and names != first and first in free and first not in stated and _first_names_rows(table):
        free.remove(first)  # Row numbers, as R and pandas write them.
    free = [key for key in free if key in stated or not _REMARKS.fullmatch(key)]
    columns = [key for key in free if key in stated or not _stands_apart(table, key, free)]
    columns = chosen if len(chosen := [key for key in columns if key in stated]) > 1 else columns
    if len(columns) < 2:
        raise Refusal(
            f"{table.origin}the header needs a column for each of two or more raters, or the columns "
            "item, rater and value; name them as in --column NAME=rater"
        )
    layout = layout or _layout(table, names, columns)
    found = {key: role for key, role in table.roles.items() if role in ("stratum", IGNORE)}
    found |= {names: "rater" if layout == "raters-as-rows" else "item"} if names else {}
    return replace(table, roles=found | dict.fromkeys(columns, "value")), layout


def _only(table: Table, key: str) -> Table:
    return replace(table, roles={key: "value"})


def _row_names(table: Table) -> Any:
    names = _column(table, "item") or _column(table, "rater")
    rows = table.labels(table.roles[names], required=True) if names else table.cells.index.astype(str)
    if names and rows.duplicated().any():
        cause = "is repeated; a long table needs the columns item, rater and value"
        table.refuse(table.roles[names], rows.duplicated(), cause)
    return rows


def _from_wide(table: Table, layout: str, level: Level, order: Sequence[str]) -> pd.DataFrame:
    across, down = ("item", "rater") if layout == "raters-as-rows" else ("rater", "item")
    shared = {down: _row_names(table)} | (
        {"stratum": table.texts("stratum")} if table.find("stratum") else {}
    )
    return pd.concat(
        pd.DataFrame(
            {
                **shared,
                across: table.headings[key],
                "value": _values(_only(table, key), "value", level, order),
            }
        )
        for key, role in table.roles.items()
        if role == "value"
    )


def _from_counts(table: Table, level: Level, order: Sequence[str]) -> pd.DataFrame:
    """Nobody knows who gave which rating, so an item's ratings are numbered in place of raters."""
    keys = [key for key, role in table.roles.items() if role == "value"]
    counts = pd.DataFrame({key: _only(table, key).numbers("value").fillna(0) for key in keys})
    for key in keys:
        if (faulty := (counts[key] % 1 != 0) | (counts[key] < 0)).any():
            _only(table, key).refuse("value", faulty, "is not a count")
    if counts.to_numpy().sum() > _MOST_COUNTED:
        raise Refusal(f"{table.origin}it counts more than the limit of {_MOST_COUNTED:,} ratings")
    header = pd.DataFrame({"value": [table.headings[key] for key in keys]})
    names = _values(Table(header, {"value": "header"}, origin=table.origin), "value", level, order)
    repeats = counts.to_numpy(int).ravel()
    items, values = (
        np.repeat(np.asarray(_row_names(table)), len(keys)),
        np.tile(names.to_numpy(), len(counts)),
    )
    ratings = pd.DataFrame({"item": items.repeat(repeats), "value": values.repeat(repeats)})
    return ratings.assign(rater=ratings.groupby("item").cumcount().astype(str))
