"""What a user says about a file, where its reading was wrong or in doubt. Commands and pages share it."""

import codecs
import json
import re
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from benchmark.contracts.base import Record
from benchmark.contracts.errors import Refusal
from benchmark.readers.options import parse_duration

RUNNING_TOTALS = ("since-midnight", "since-start")
IGNORE = "ignore"


class Question(Refusal):
    """The file has more than one reading. The message names the correction that settles it."""


class Corrections(Record):
    sheet: str = ""
    header_row: int | None = Field(None, ge=0, le=10_000, description="Counted from 1; 0 for none.")
    encoding: str = ""
    columns: dict[str, str] = Field(
        {}, description="A role for a column, or for a netCDF variable, by its name."
    )
    units: dict[str, str] = Field({}, description="Likewise.")
    missing: tuple[str, ...] = Field(
        (), description="Codes for a missing value; `none` to keep a suspected one."
    )
    dates: Literal["", "day-first", "month-first"] = ""
    rain_window: str = Field(
        "", description="What a grid's rain totals: 1h, 24h, since-midnight or since-start."
    )
    layout: Literal["", "long", "wide", "raters-as-rows", "counts"] = Field("", description="Of ratings.")

    @field_validator("encoding")
    @classmethod
    def _is_text(cls, name: str) -> str:
        try:
            b"a".decode(codecs.lookup(name or "utf-8").name, "replace")
        except (LookupError, ValueError):
            raise ValueError(f"{name!r} is no encoding; write one such as utf-8, gbk or cp1252") from None
        return name

    @field_validator("rain_window")
    @classmethod
    def _is_window(cls, text: str) -> str:
        try:
            if text and text not in RUNNING_TOTALS and not parse_duration(text):
                raise ValueError("it must be longer than 0")
        except Refusal:
            raise ValueError(
                f"{text!r} is no duration such as 24h, nor {' or '.join(RUNNING_TOTALS)}"
            ) from None
        return text

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Corrections":
        if re.search(
            r"\\u(0000|d[89a-f])",
            json.dumps(given, ensure_ascii=False).encode(errors="backslashreplace").decode(),
        ):
            raise Refusal("a correction holds a character that is no text")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise Refusal(f"{' '.join(map(str, fault['loc'])).replace('_', ' ')}: {cause}") from None

    def stated(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


NONE = Corrections()


def add_options(parser: ArgumentParser, *, ratings: bool = False) -> None:
    add = parser.add_argument_group("correcting how a file is read").add_argument
    add("--sheet", default="", metavar="NAME", help="of a workbook")
    add("--header-row", type=int, metavar="N", help="the line of the column names; 0 if there is none")
    add("--encoding", default="", metavar="NAME", help="such as utf-8, gbk or cp1252")
    roles = "item, rater, value" if ratings else "date, station, tmax, precipitation"
    add("--column", action="append", default=[], metavar="NAME=ROLE", help=f"such as {roles} or ignore")
    add("--missing", action="append", default=[], metavar="CODE", help="stands for no value; or none")
    if ratings:
        add("--layout", choices=["long", "wide", "raters-as-rows", "counts"], default="")
        return
    add("--unit", action="append", default=[], metavar="NAME=UNIT", help="such as TX='0.1 degC'")
    add("--dates", choices=["day-first", "month-first"], default="", help="for dates like 01/02/2024")
    add("--rain-window", default="", metavar="SPAN", help="of a grid: 1h, 24h, since-midnight or since-start")


def typed(argument: str) -> str:
    """Under an ASCII locale, an argument's other bytes arrive as surrogates."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def pairs(texts: Iterable[str], option: str) -> dict[str, str]:
    found = {}
    for text in texts:
        name, _, value = typed(text).rpartition("=")
        if not (name.strip() and value.strip()):
            raise Refusal(f"{option} takes a column's name, an equals sign and a value, not {text!r}")
        found[name.strip()] = value.strip()
    return found


def from_options(options: Mapping[str, Any]) -> Corrections:
    given = {name: options[name] for name in Corrections.model_fields if name in options and name != "units"}
    named = {
        "columns": pairs(options["column"], "--column"),
        "units": pairs(options.get("unit", ()), "--unit"),
    }
    return Corrections.of(given | named | {"sheet": typed(options["sheet"])})
