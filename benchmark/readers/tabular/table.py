"""A table's cells as text, converted one column at a time so that a fault names its line."""

import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from benchmark.contracts.errors import Refusal
from benchmark.readers.corrections import IGNORE, NONE, Corrections, Question
from benchmark.readers.expansion import naming
from benchmark.readers.files import opened
from benchmark.readers.reading import InputFile
from benchmark.readers.tabular import layout, margins, spellings
from benchmark.readers.tabular.layout import column_key

if TYPE_CHECKING:
    import pandas as pd

_ISO_TIME = re.compile(r"(1[7-9]|2[01])\d\d-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?Z?)?")


@dataclass(frozen=True)
class Table:
    cells: "pd.DataFrame"
    """Stripped text. Columns go by `column_key` (a repeat gets `_2`), and the index is the line number."""
    headings: dict[str, str]
    """Each column's name as written."""
    preamble: tuple[str, ...] = ()
    """The lines above the header."""
    origin: str = ""
    """What a refusal starts with."""
    roles: dict[str, str] = field(default_factory=dict)
    """By column: at first those that the user stated, and the rest after `roles.with_roles`."""
    units: dict[str, str] = field(default_factory=dict)
    """By column, as the user or a row of units states them."""
    corrections: Corrections = NONE
    found: dict[str, Any] = field(default_factory=dict)
    """The sheet, the header row, the encoding and the lines that were skipped."""

    @property
    def columns(self) -> list[str]:
        return list(self.headings)

    def find(self, name: str) -> str | None:
        """The column of this role or name. `a|b` stands for `a`, or else `b`."""
        keys = list(map(column_key, name.split("|")))
        by_role = (own for key in keys for own, role in self.roles.items() if role == key)
        return next(by_role, None) or next(
            (k for k in keys if k in self.headings and self.roles.get(k) != IGNORE), None
        )

    def key_of(self, name: str) -> str:
        """The column that the user means: by its heading, with or without its unit, or by its number."""
        bare = {
            column_key(spellings.without_unit(heading)[0]): key
            for key, heading in reversed(self.headings.items())
        }
        if (key := column_key(name)) in self.headings or key in bare:
            return key if key in self.headings else bare[key]
        if name.isdigit() and 0 < int(name) <= len(self.headings):
            return self.columns[int(name) - 1]
        raise Refusal(
            f"{self.origin}there is no column {name!r}; the header has {', '.join(self.headings.values())[:300]}"
        )

    def where(self, keep: Any) -> "Table":
        return replace(self, cells=self.cells[keep])

    def raw(self, name: str) -> "pd.Series":
        key = name if name in self.headings and name not in self.roles.values() else self.find(name)
        if key is None:
            names = ", ".join(self.headings.values())[:300]
            raise Refusal(f"{self.origin}there is no column {name.split('|')[0]!r}; the header has {names}")
        return self.cells[key]

    def texts(self, name: str, missing: Collection[str] = ()) -> "pd.Series":
        """Empty where the cell is blank, a usual spelling of NA, or one of `missing`."""
        stated = (code for code in self.corrections.missing if code != "none")
        column, absent = self.raw(name), {*spellings.MISSING, *map(str.casefold, (*missing, *stated))}
        return column.mask(column.isin([cell for cell in column.unique() if cell.casefold() in absent]), "")

    def labels(self, name: str, *, required: bool = False) -> "pd.Series":
        """Names and codes, without a spreadsheet's number format. Case and width follow the commonest spelling."""
        column = self.raw(name) if required else self.texts(name)
        if required and (column == "").any():
            self.refuse(name, column == "", "is missing, and every row needs it")
        distinct = column.value_counts().index.tolist()
        floats = all(re.fullmatch(r"(\d+[.,]0+)?", cell) for cell in distinct)
        usual: dict[str, str] = {}
        spelled = {}
        for cell in distinct:
            grouped = not floats and re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+", cell)
            label = re.sub(r"\D", "", cell) if grouped else re.split("[.,]", cell)[0] if floats else cell
            spelled[cell] = usual.setdefault(
                unicodedata.normalize("NFKC", label).casefold().rstrip("."), label
            )
        return column.map(spelled).astype("str")

    def counts(self, name: str) -> "pd.Series":
        """Whole numbers, none missing. In them, 55,869 and 55.869 can only be thousands."""
        column = self._filled(name, (), required=True)
        return self._convert(name, column, spellings.count, "int64", "a whole number")

    def numbers(self, name: str, missing: Collection[str] = (), *, required: bool = False) -> "pd.Series":
        """Floats, NaN where missing."""
        column = self._filled(name, missing, required)
        distinct = column.unique().tolist()
        mark = self._decimal_mark(name, distinct)
        return self._convert(name, column, lambda cell: spellings.number(cell, mark), "float64", "a number")

    def times(
        self,
        name: str,
        missing: Collection[str] = (),
        *,
        required: bool = False,
        day_first: bool | None = None,
    ) -> "pd.Series":
        """UTC without a zone, NaT where missing. A time that names no zone is taken as UTC.

        `day_first` settles dates such as 01/02/2024 where no other date in the table does.
        """
        import pandas as pd

        column = self._filled(name, missing, required)
        codes, distinct = pd.factorize(column)
        if all(_ISO_TIME.fullmatch(cell) for cell in distinct.tolist()):
            parsed = pd.to_datetime(distinct, format="ISO8601", utc=True, errors="coerce")
            if not parsed.hasnans:
                return pd.Series(parsed.tz_localize(None).as_unit("us")[codes], column.index)
        order = self._day_first(name, distinct.tolist(), day_first)
        return self._convert(
            name,
            column,
            lambda cell: spellings.moment(cell, order),
            "M8[us]",
            "a time like 2019-06-10T00:30Z",
        )

    def refuse(self, name: str, faulty: "pd.Series", cause: str) -> NoReturn:
        """Names the first line for which `faulty` is true."""
        line, column = faulty.idxmax(), self.raw(name)
        heading = self.headings[str(column.name)]
        kind = Question if " --" in cause else Refusal
        raise kind(f"{self.origin}line {line}, column {heading!r}: {column[line][:80]!r} {cause}")

    def _filled(self, name: str, missing: Collection[str], required: bool) -> "pd.Series":
        column = self.texts(name, missing)
        if required and (column == "").any():
            self.refuse(name, column == "", "is missing, and every row needs it")
        return column

    def _convert(
        self, name: str, column: "pd.Series", convert: Callable[[str], Any], dtype: str, what: str
    ) -> "pd.Series":
        import numpy as np
        import pandas as pd

        codes, distinct = pd.factorize(column)
        values = []
        for cell in distinct.tolist():
            values.append(convert(cell) if cell else None)
            if cell and values[-1] is None:
                self.refuse(name, column == cell, f"is not {what}")
        return pd.Series(np.array(values, dtype)[codes], column.index)

    def _everywhere(self) -> Iterable[str]:
        return (cell for key in self.cells for cell in self.cells[key].unique()[:2000].tolist())

    def _decimal_mark(self, name: str, distinct: list[str]) -> str:
        marked = [cell for cell in distinct if "," in cell or "." in cell]
        if mark := next(filter(None, map(spellings.decimal_mark, marked)), None):
            return mark
        marked = [cell for cell in marked if spellings.number(cell, ".") is not None]
        elsewhere = set(map(spellings.decimal_mark, self._everywhere())) - {None} if marked else set()
        if len(elsewhere) == 1:
            return str(elsewhere.pop())
        if doubtful := [cell for cell in marked if "," in cell]:
            cause = "is ambiguous: its comma could mark decimals or thousands; write it without the comma"
            self.refuse(name, self.raw(name).isin(doubtful), cause)
        return "."

    def _day_first(self, name: str, distinct: list[str], usual: bool | None) -> bool:
        if self.corrections.dates:
            return self.corrections.dates == "day-first"
        orders = set(map(spellings.shows_day_first, distinct)) - {None}
        doubtful = list(filter(spellings.needs_order, distinct))
        if doubtful and not orders:
            orders = set(map(spellings.shows_day_first, self._everywhere())) - {None}
        if len(orders) > 1:
            odd = [cell for cell in distinct if spellings.shows_day_first(cell)] or doubtful
            self.refuse(name, self.raw(name).isin(odd), "is among dates of both orders; write YYYY-MM-DD")
        if doubtful and not orders and usual is None:
            cause = "is ambiguous: it could be day/month or month/day; say which with --dates day-first or month-first"
            self.refuse(name, self.raw(name).isin(doubtful), cause)
        return True in orders if orders else bool(usual)


def read_table(
    path: str | Path, expect: Collection[str] = (), *, header: bool = True, corrections: Corrections = NONE
) -> Table:
    """`expect` names columns that help to find the header. With `header=False` the columns are `1`, `2`..."""
    with naming(path), opened(Path(path), corrections) as file:
        return replace(table_of(file, expect, header=header), origin=f"{path}: ")


def table_of(file: InputFile, expect: Collection[str] = (), *, header: bool = True) -> Table:
    """For a format's reader, whose refusals get the file's name from the registry."""
    return _table(file, *layout.chosen_sheet(file, expect), expect, header)


def tables_of(file: InputFile, expect: Collection[str]) -> Iterator[Table]:
    """Each sheet that has the expected columns; if none has, each table, so that its columns can be named."""
    sheets, stated = layout.sheet_texts(file), file.corrections.columns
    if len(sheets) > 1:
        sheets = {
            n: text
            for n, text in sheets.items()
            if layout.find_layout(text, expect, strict=True, roles=stated)
        } or {n: text for n, text in sheets.items() if layout.is_table(text)}
    for name, text in sheets.items() or [layout.chosen_sheet(file)]:
        yield _table(file, name, text, expect, True)


def _table(file: InputFile, sheet: str, text: str, expect: Collection[str], header: bool) -> Table:
    stated = file.corrections
    if "\0" in text:
        raise Refusal("the content is not a table: it holds binary data")
    if stated.header_row is None:
        found = layout.find_layout(text, expect, roles=stated.columns)
    else:
        found, header = layout.layout_at(text, stated.header_row), stated.header_row > 0
    if found is None:
        raise Refusal("there is no table in it")
    if len(found.names) > layout.MAX_COLUMNS:
        raise Refusal(f"the table is wider than the limit of {layout.MAX_COLUMNS} columns")
    *above, body = text.split("\n", found.line)
    cells = _split(body, found)
    names = found.names if header else [""] * len(found.names)
    if header:
        repeats = (cells[0] == cells[0].iloc[0]) & (cells[len(names) - 1] == cells[len(names) - 1].iloc[0])
        cells = cells.drop(cells[repeats].index[(cells[repeats] == cells.iloc[0]).all(axis=1)])
    filled = cells != ""
    notes = cells[0].str.startswith("#") & ~filled.iloc[:, 1:].any(axis=1) & (len(names) > 1)
    cells = cells[filled.any(axis=1) & ~notes]
    if (beyond := cells.pop(len(names)) != "").any():
        raise _too_many_cells(beyond.idxmax(), found)
    used = [n for n, name in enumerate(names) if name or filled[n].any()]
    headings = _headings([names[n] or str(n + 1) for n in used])
    cells, units, skipped = margins.trimmed(cells[used].set_axis(list(headings), axis=1))
    encoding = (
        "" if layout.is_workbook(file) else stated.encoding or layout.encoding_of(file.path.read_bytes())
    )
    facts = {"sheet": sheet, "header_row": found.line + 1 if header else 0, "encoding": encoding}
    table = Table(cells, headings, tuple(above), corrections=stated, found=facts | {"skipped_lines": skipped})
    roles = {table.key_of(name): column_key(role) for name, role in stated.columns.items()}
    return replace(
        table, roles=roles, units=units | {table.key_of(name): u for name, u in stated.units.items()}
    )


def _split(body: str, found: layout.Layout) -> "pd.DataFrame":
    """With one column more than the header, so that a trailing separator does no harm."""
    import pandas as pd

    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            cells = pd.read_csv(
                io.BytesIO(body.encode()),
                sep=r"\s+" if found.separator == layout.SPACES else found.separator,
                names=range(len(found.names) + 1),
                index_col=False,
                dtype="str",
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        if place := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(found.line + int(place[1]), found) from error
        if place := re.search(r"string starting at row (\d+)", str(error)):
            raise Refusal(
                f"line {found.line + int(place[1]) + 1}: a quotation mark is never closed"
            ) from error
        raise Refusal(f"the table cannot be split into cells ({error})") from error
    cells.index += found.line + 1
    return pd.DataFrame({key: column.str.strip() for key, column in cells.items()})


def _too_many_cells(line: object, found: layout.Layout) -> Refusal:
    return Refusal(
        f"line {line} has more cells than the header's {len(found.names)}; "
        f"a cell that holds {found.separator!r} needs quotation marks"
    )


def _headings(names: list[str]) -> dict[str, str]:
    headings: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for name in names:
        key = base = column_key(name) or "column"
        while key in headings:
            seen[base] += 1
            key = f"{base}_{seen[base] + 1}"
        headings[key] = name
    return headings
