"""One table, saved in the ways that people and their programs save it."""

import csv
import gzip
import io
import re

import openpyxl


def delimited(rows, separator="\t", ending="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(rows)
    return text.getvalue()


def aligned(rows):
    return "".join("".join(f"{cell:<24}" for cell in row) + "\n" for row in rows)


def workbook(rows, cover=False):
    book = openpyxl.Workbook()
    if cover:
        book.active.append(["Read me"])
    sheet = book.create_sheet() if cover else book.active
    for row in rows:
        sheet.append([_typed(cell) for cell in row])
    packed = io.BytesIO()
    book.save(packed)
    return packed.getvalue()


def _typed(cell):
    is_number = isinstance(cell, str) and re.fullmatch(r"-?([1-9]\d*|0)(\.\d+)?", cell)
    return float(cell) if is_number else cell


def with_commas(rows):
    return [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def padded(row, rows):
    return [*row, *[""] * (len(rows[0]) - len(row))]


WAYS = {
    "tabs": delimited,
    "commas": lambda rows: delimited(rows, ","),
    "commas and spaces": lambda rows: "".join(", ".join(row) + "\n" for row in rows),
    "semicolons": lambda rows: delimited(rows, ";"),
    "aligned": aligned,
    "single spaces": lambda rows: delimited(rows, " "),
    "all quoted": lambda rows: delimited(rows, ",", quoting=csv.QUOTE_ALL),
    "windows": lambda rows: delimited(rows, ending="\r\n"),
    "old mac": lambda rows: delimited(rows, ending="\r"),
    "no last line end": lambda rows: delimited(rows).rstrip("\n"),
    "bom": lambda rows: delimited(rows, ",").encode("utf-8-sig"),
    "utf-16": lambda rows: delimited(rows, ending="\r\n").encode("utf-16"),
    "windows-1252": lambda rows: delimited(rows).encode("cp1252"),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "xlsx": workbook,
    "xlsx with a cover and a title": lambda rows: workbook([["Study 1"], [], *rows], cover=True),
    "title": lambda rows: "Our study, second batch\n\n" + delimited(rows, ","),
    "title right above": lambda rows: "Our study\n" + delimited(rows),
    "padded title": lambda rows: delimited([padded(["Study"], rows), padded([], rows), *rows], ";"),
    "export details": lambda rows: "Exported\t2024-01-01\nBy\tthe core\n\n" + delimited(rows),
    "excel's sep line": lambda rows: "sep=;\n" + delimited(rows, ";"),
    "comments": lambda rows: f"# one, two\n{delimited(rows[:2])}# three\n{delimited(rows[2:])}",
    "empty rows": lambda rows: delimited([[], *rows[:2], [], *rows[2:], padded([], rows), []]),
    "empty last column": lambda rows: delimited([[*row, ""] for row in rows], ","),
    "empty first column": lambda rows: delimited([["", *row] for row in rows], ","),
    "separator after data rows": lambda rows: delimited([rows[0], *([*r, ""] for r in rows[1:])]),
    "padded cells": lambda rows: delimited([[f" {cell}\xa0" for cell in row] for row in rows]),
}
# These change a table's text but not its meaning.
WAYS_WITH_CHANGES = {
    "decimal commas": lambda rows: delimited(with_commas(rows), ";"),
    "decimal commas with tabs": lambda rows: delimited(with_commas(rows)),
    "quoted decimal commas": lambda rows: delimited(with_commas(rows), ","),
    "aligned decimal commas": lambda rows: aligned(with_commas(rows)),
    "R's short header": lambda rows: delimited([rows[0][1:], *rows[1:]]),
    "R's write.table": lambda rows: delimited([rows[0][1:], *rows[1:]], " ", quoting=csv.QUOTE_ALL),
    "R's row numbers": lambda rows: delimited([[i or "", *r] for i, r in enumerate(rows)], ","),
}
ALL_WAYS = WAYS | WAYS_WITH_CHANGES
