"""Turns a file into text, and finds its separator and its header."""

import codecs
import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.contracts.errors import Refusal
from benchmark.readers.corrections import Question
from benchmark.readers.expansion import check_text
from benchmark.readers.reading import InputFile

MAX_TEXT_BYTES = 512 * 2**20
MAX_WORKBOOK_BYTES = 256 * 2**20
MAX_COLUMNS = 5000
SEARCHED_LINES = 60
SPACES = " "
_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_HALF_WIDTH = {
    ord(wide): unicodedata.normalize("NFKC", wide) for wide in "０１２３４５６７８９．－＋：／（）\u3000"
}


class Layout(NamedTuple):
    separator: str
    line: int
    """Of the header, counted from 0."""
    names: list[str]


def column_key(name: str) -> str:
    """`Valid Time` and `valid-time` are both `valid_time`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def encoding_of(data: bytes) -> str:
    """The first that fits. In GB2312 both bytes of a character are high, which Western text rarely has."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-32" if data.startswith(codecs.BOM_UTF32_LE) else "utf-16"
    for encoding in ("utf-8", "gb2312"):
        with suppress(UnicodeDecodeError):
            codecs.getincrementaldecoder(encoding)().decode(
                data
            )  # A character cut off at the end is no fault.
            return encoding
    return "cp1252"


def decoded(data: bytes, encoding: str = "") -> str:
    text = data.decode(encoding or encoding_of(data), "replace").removeprefix("\ufeff")
    text = text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def whole_text(file: InputFile, limit: int = MAX_TEXT_BYTES) -> str:
    if (size := file.path.stat().st_size) > limit:
        raise Refusal(f"the text is larger than the limit of {limit // 2**20} MiB; split the file")
    check_text(size, file.packed_bytes or size, "unpack the file first")
    return decoded(file.path.read_bytes(), file.corrections.encoding)


def is_workbook(file: InputFile) -> bool:
    return file.head.startswith(b"PK\x03\x04")


def sheet_texts(file: InputFile, rows: int | None = None) -> dict[str, str]:
    """A workbook's sheets with content, or the one that was chosen. A text file is one sheet without a name."""
    if file.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("this is an old or encrypted Excel file; save it as .xlsx or CSV")
    if not is_workbook(file):
        sheets = {"": decoded(file.head, file.corrections.encoding) if rows else whole_text(file)}
    else:
        sheets = {name: text for name, text in _sheets(file.path, rows) if text.strip(',"\n')}
        if chosen := file.corrections.sheet:
            if not (
                found := {name: text for name, text in sheets.items() if name.casefold() == chosen.casefold()}
            ):
                raise Refusal(f"there is no sheet {chosen!r}; the workbook has {', '.join(sheets)}")
            sheets = found
    sheets = {
        name: re.sub(r"(?m)^```\w*$", "", text) if "```" in text else text for name, text in sheets.items()
    }
    return {name: text if text.isascii() else text.translate(_HALF_WIDTH) for name, text in sheets.items()}


def is_table(text: str) -> bool:
    """Unlike a sheet of notes."""
    rows = islice(csv.reader(io.StringIO(text)), SEARCHED_LINES)
    return sum(sum(map(bool, row)) > 1 for row in rows) > 1


def chosen_sheet(file: InputFile, expect: Collection[str] = (), rows: int | None = None) -> tuple[str, str]:
    """The name and text of the one sheet with content, with the expected columns, or with a table."""
    sheets = sheet_texts(file, rows)
    if len(sheets) > 1:
        stated = file.corrections.columns
        expected = {
            name: text
            for name, text in sheets.items()
            if find_layout(text, expect, strict=True, roles=stated)
        }
        tables = {name: text for name, text in (expected or sheets).items() if is_table(text)}
        sheets = tables or expected
    if len(sheets) > 1 and not rows:
        raise Question(f"the sheets {', '.join(sheets)} all hold tables; choose one with --sheet")
    return next(iter(sheets.items()), ("", ""))


def table_text(file: InputFile, expect: Collection[str] = (), rows: int | None = None) -> str:
    return chosen_sheet(file, expect, rows)[1]


def _sheets(path: Path, rows: int | None) -> Iterator[tuple[str, str]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > MAX_WORKBOOK_BYTES:
                raise Refusal(
                    f"the workbook expands beyond {MAX_WORKBOOK_BYTES // 2**20} MiB; save it as CSV"
                )
        check_text(size, path.stat().st_size, "save it as CSV")
        with path.open("rb") as stream:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                text = io.StringIO()
                cells = [list(map(_spelled, row)) for row in islice(sheet.iter_rows(values_only=True), rows)]
                width = min(max(map(len, cells), default=0), MAX_COLUMNS + 1)
                check_text(width * len(cells), path.stat().st_size, "save it as CSV")
                csv.writer(text, lineterminator="\n").writerows(
                    row + [""] * (width - len(row)) for row in cells
                )
                yield sheet.title, text.getvalue()
    except Refusal:
        raise
    except Exception as error:  # openpyxl passes on the errors of its zip and XML parsers.
        raise Refusal(f"the workbook cannot be read ({error})") from error


def _spelled(cell: Any) -> Any:
    return (
        cell.isoformat()
        if isinstance(cell, date | time)
        else cell.replace("\n", " ")
        if isinstance(cell, str)
        else cell
    )


def is_text(file: InputFile) -> bool:
    return (
        b"\0" not in file.head[:4096]
        or file.head[:1] in (b"\xff", b"\xfe")
        or bool(file.corrections.encoding)
    )


def has_columns(file: InputFile, *names: str) -> bool:
    """Whether a line near the top names all these columns. `a|b` stands for either."""
    if not is_workbook(file) and not is_text(file):
        return False
    text, stated = table_text(file, names, SEARCHED_LINES), file.corrections.columns
    words = column_key(" ".join([text[:20000], *stated.values()]))
    mentioned = all(any(choice in words for choice in name.split("|")) for name in names)
    return mentioned and find_layout(text, names, strict=True, roles=stated) is not None


def layout_at(text: str, row: int) -> Layout | None:
    """With the header on this line, counted from 1. For 0, the first line with content is data."""
    lines = text[: 2**22].split("\n")
    line = row - 1 if row else next((n for n, own in enumerate(lines) if own.strip(' \t,;|"')), 0)
    if line >= len(lines) or not (found := find_layout("\n".join(lines[line : line + SEARCHED_LINES]))):
        return None
    return Layout(found.separator, line, _fields(lines[line], found.separator))


def find_layout(
    text: str, expect: Collection[str] = (), *, strict: bool = False, roles: Mapping[str, str] | None = None
) -> Layout | None:
    """The first line with the expected names; failing that, the first that is as full as the rows below.

    `roles` are other names that the user gave to columns.
    """
    stated = {column_key(name): role for name, role in (roles or {}).items()}
    lines = text[: 2**20].split("\n", SEARCHED_LINES)[:SEARCHED_LINES]
    split = {separator: [_fields(line, separator) for line in lines] for separator in _SEPARATORS}
    if expect:
        for separator, rows in split.items():
            for number, row in enumerate(rows):
                keys = set(map(column_key, row))
                keys |= {stated[key] for key in keys & stated.keys()}
                if len(row) > 1 and all(keys.intersection(name.split("|")) for name in expect):
                    return Layout(separator, number, row)
        if strict:
            return None
    used = [n for n, line in enumerate(lines) if line.strip(' \t,;|"') and not line.startswith("sep=")]
    used = [n for n in used if not lines[n].startswith("#")] or used
    if not used:
        return None
    widths = {s: Counter(len(rows[n]) for n in reversed(used)).most_common(1)[0] for s, rows in split.items()}
    fitting = [s for s in _SEPARATORS[:-1] if widths[s][0] > 1]
    if not fitting and widths[SPACES][0] > 1 and widths[SPACES][1] == len(used):
        fitting = [SPACES]
    separator = max(fitting, key=lambda s: widths[s][1], default=";")
    rows = split[separator]
    if len(rows[used[0]]) == 1 and all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", lines[n]) for n in used[1:]):
        return Layout(";", used[0], rows[used[0]])  # One column of decimal commas.
    fullest = max(sum(map(bool, rows[n])) for n in used)
    header = next((n for n in used if _is_full(rows[n], fullest)), used[0])
    return Layout(separator, header, rows[header])


def _is_full(row: list[str], fullest: int) -> bool:
    """The first column may lack a name, as R's row names do."""
    return sum(map(bool, row)) + (len(row) > 1 and not row[0]) > max(fullest / 2, fullest - 3, fullest > 1)


def _fields(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == SPACES else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []
