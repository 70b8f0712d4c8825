"""The input record as a part of a result."""

from dataclasses import fields

from celweave.formats.input_record import INPUT_RECORD, InputItem
from celweave.store.result import Result, Table


class InputRecordTable(Result):
    """`input_record` has the role of each column, sample and level, or its reason for exclusion."""

    input_record = Table(INPUT_RECORD, text=[field.name for field in fields(InputItem)])
