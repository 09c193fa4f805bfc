"""The rows that people put around a table's data: units above it, totals and notes below."""

import re
from typing import TYPE_CHECKING

from benchmark.readers.tabular import spellings

if TYPE_CHECKING:
    import pandas as pd

_TOTAL = r"(?i)(grand |sub-?)?totals?:?|合计|总计|小计"
_FOOTER = re.compile(
    r"(sum|mean|average|avg|max|min|平均值?):?|(source|notes?|注|备注|说明|(数据)?来源)\s*:.*", re.I
)
_MEASURE = re.compile(
    rf"(?!\w$)(?:{spellings.UNIT})|[(\[].+[)\]]|units?|单位|utc|y{{2,4}}\W?mm\W?dd.*|dd\Wmm\Wy+", re.I
)


def _is_units(row: list[str], below: list[str]) -> bool:
    """Words or signs, at least one of them a unit, over a row that has numbers in their place."""
    if any(spellings.number(cell, ".") is not None or cell[:4].isdigit() for cell in row):
        return False
    marked = [bool(_MEASURE.fullmatch(cell)) for cell in row]
    over_numbers = [spellings.number(under.replace(",", "."), ".") is not None for under in below]
    letters = any(cell in ("C", "F", "K") and over for cell, over in zip(row, over_numbers, strict=True))
    if all(mark or cell in spellings.MISSING for cell, mark in zip(row, marked, strict=True)):
        return True
    pairs = zip(marked, over_numbers, strict=True)
    return letters or any(mark and over for mark, over in pairs)


def trimmed(cells: "pd.DataFrame") -> tuple["pd.DataFrame", dict[str, str], list[int]]:
    """The data, each column's unit, and the lines left out."""
    units: dict[str, str] = {}
    if len(cells) < 2:
        return cells, units, []
    first = cells.iloc[:, 0]
    totals = [cell for cell in first.unique() if len(cell) < 14 and re.fullmatch(_TOTAL, cell)]
    skipped = cells.index[first.isin(totals)].tolist()
    for line, row in cells.iloc[:-7:-1].iterrows():
        label = next(filter(None, row), "")
        alone = (first == label).sum() <= 1
        if line not in skipped and not (alone and (_FOOTER.fullmatch(label) or re.fullmatch(_TOTAL, label))):
            break
        skipped.append(line)
    if _is_units(cells.iloc[0].tolist(), cells.iloc[1].tolist()):
        units = {str(key): cell.strip("()[] ") for key, cell in cells.iloc[0].items() if cell.strip("()[] -")}
        skipped.append(cells.index[0])
    return cells.drop(list({*skipped})), units, sorted(map(int, {*skipped}))
