"""Spreadsheets whose headings follow no producer."""

import openpyxl
import pytest

from agentrun.analyst.data.opening import open_files
from agentrun.analyst.engine.turns import ask
from benchmark.readers.showing import what_was_read


@pytest.mark.parametrize(
    ("other", "shown"),
    [([["Kept by the farm"]], ["Log"]), ([["Item", "Cost"], ["Seed", 3], ["Fuel", 4]], ["Other", "Log"])],
)
def test_a_workbook_with_no_known_heading_shows_its_tables_to_be_corrected(tmp_path, other, shown):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in {
        "Other": other,
        "Log": [["Day", "Top"], ["13/01/2015", 49], ["14/01/2015", 51]],
    }.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "farm.xlsx")
    assert [sheet["sheet"] for sheet in what_was_read(path, series=True)] == shown


def test_coded_and_absent_days_are_counted_as_missing(tmp_path):
    rows = "2016-02-26,11\n2016-02-27,12\n2016-02-28,-9999\n2016-03-01,14\n2016-03-02,13\n"
    (path := tmp_path / "station.csv").write_text(f"日期,高温(℃)\n{rows}", "utf-8")
    reply = ask("What was the highest temperature?", open_files([path]))
    assert "4 values of 2016. 2 values of the series are missing" in reply.answer
