"""The report's section on the input record."""

import pandas as pd

from celweave.formats.input_record import EXCLUDED, INPUT_RECORD, MATRIX_COLUMN, SAMPLE
from celweave.formats.wording import listed
from celweave.report.section import Section, Table


def build_input_section(record: pd.DataFrame) -> Section:
    """`record` is the table in `INPUT_RECORD`."""
    intro = "Each column, sample and level of the input is either used, or excluded for a reason."
    section = Section("Input", intro)
    is_excluded = record["role"] == EXCLUDED
    used = record[~is_excluded].sort_values("role", key=lambda role: role == SAMPLE, kind="stable")
    caption = "For a level, column names its column in the sample sheet."
    if is_excluded.any():
        excluded = record[is_excluded].drop(columns="role")
        section.items.append(Table("Excluded input", caption, excluded, INPUT_RECORD))
    section.items.append(Table("Used input", caption, used, INPUT_RECORD))
    for kind, subject in ((SAMPLE, "Samples"), (MATRIX_COLUMN, "Matrix columns")):
        rows = record[is_excluded & (record["kind"] == kind)]
        groups = rows.groupby("reason", sort=False)["name"]
        if clauses := [f"{listed(names.tolist(), 10)} ({reason})" for reason, names in groups]:
            section.methods.append(f"{subject} excluded from the input: {'; '.join(clauses)}.")
    return section
