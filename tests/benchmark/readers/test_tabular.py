import gzip
import io
import lzma
import math
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.readers.tabular import layout, read_table

CLEAN = "station,valid_time,value\nZürich,2021-02-13T06:00Z,1.5\n007,2021-02-01T18:30Z,\nC,2021-02-02T00:00Z,-1234.25\n"
TIMES = ["2021-02-13T06:00Z", "2021-02-01T18:30Z", "2021-02-02T00:00Z"]


def dated(*times):
    text = CLEAN
    for old, new in zip(TIMES, times, strict=True):
        text = text.replace(old, new)
    return text


def zipped(**files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in (["Readings"], [], ["Station", "Valid time", "Value"]):
        book.active.append(row)
    for row in zip(("Zürich", "007", "C"), TIMES, (1.5, None, -1234.25), strict=True):
        book.active.append([row[0], datetime.fromisoformat(row[1][:-1]), row[2]])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def table(tmp_path, content, **options):
    (path := tmp_path / "saved.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **options)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands": CLEAN.replace("-1234.25", '"-1,234.25"'),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title and blanks": "Readings,,\n,,\n" + CLEAN.replace("\n007", "\n\n,,\n007"),
    "header's spelling": CLEAN.replace("station,valid_time", " STATION , Valid Time"),
    "repeated header": CLEAN.replace("\nC", "\nstation,valid_time,value\nC"),
    "trailing separator": CLEAN.replace("1.5", "1.5,"),
    "NA": CLEAN.replace("Z,\n", "Z,#N/A\n"),
    "day first": dated("13/02/2021 06:00", "01/02/2021 18:30", "02/02/2021"),
    "month first": dated("2/13/21 6:00 AM", "2/1/21 6:30 PM", "2/2/21 12:00 AM"),
    "zones": dated("2021-02-13 07:00 UTC+1", "1 Feb 2021 12:30 CST", "01.02.2021 24:00"),
    "numbers as times": dated("44240.25", "202102011830", "2021020200"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(table=CLEAN),
    "Excel": workbook(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_equals_the_clean_one(tmp_path, form):
    read = table(tmp_path, SAVED[form])
    assert read.labels("station").tolist() == ["Zürich", "007", "C"]
    assert read.times("valid_time").tolist() == [pd.Timestamp(time[:-1]) for time in TIMES]
    assert read.numbers("value").tolist() == pytest.approx([1.5, math.nan, -1234.25], nan_ok=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("valid_time,value\n01/02/2024,1\n", "line 2, column 'valid_time': '01/02/2024' is ambiguous"),
        ("valid_time,value\n13/02/2024,1\n02/13/2024,1\n", "both orders"),
        ("valid_time,value\n12:30,1\n", "'12:30' is not a time"),
        ("valid_time,value\n2024-02-30,1\n", "'2024-02-30' is not a time"),
        ("valid_time,value\n2024-02-03 10:00 XYZ,1\n", "is not a time"),
        ("valid_time;value\n\n2024-01-01;1,234\n", "line 3, column 'value': '1,234' is ambiguous"),
        ("valid_time,value\n2024-01-01,inf\n", "'inf' is not a number"),
        ("valid_time,value\n2024-01-01,1\n2024-01-01,1\n2024-01-01,1,5\n", "line 4 has more cells"),
        ('valid_time,value\n2024-01-01,1\n2024-01-01,"1\n', "line 3: a quotation mark is never closed"),
        (zipped(a=CLEAN, b=CLEAN), "holds 2 files"),
    ],
    ids=range(10),
)
def test_a_fault_names_its_file_and_place(tmp_path, content, message):
    with pytest.raises(Refusal, match=rf"saved\.csv: .*{message}"):
        read = table(tmp_path, content)
        read.times("valid_time")
        read.numbers("value")


def test_labels_and_counts_survive_a_spreadsheet(tmp_path):
    read = table(tmp_path, "id;name;people\n11120.0;JFK;55.869\n7.0;jfk;55,869\n7.0;JFK;12.0\n")
    assert read.labels("id").tolist() == ["11120", "7", "7"]
    assert set(read.labels("name")) == {"JFK"}
    assert read.counts("people").tolist() == [55869, 55869, 12]


def test_a_table_without_a_header(tmp_path):
    assert table(tmp_path, "1,2\n3,4\n", header=False).numbers("2").tolist() == [2, 4]


@pytest.mark.parametrize(("limit", "form"), [("MAX_WORKBOOK_BYTES", "Excel"), ("MAX_COLUMNS", "clean")])
def test_limits_refuse(tmp_path, monkeypatch, limit, form):
    monkeypatch.setattr(layout, limit, 2)
    with pytest.raises(Refusal, match=r"expands beyond|wider than"):
        table(tmp_path, SAVED[form])
