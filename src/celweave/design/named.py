"""Finds the sheet's columns that the design's settings name, or that are named for their role."""

import re
from collections.abc import Sequence

from celweave.design.roles import Variable, factor
from celweave.errors import InputError, did_you_mean
from celweave.formats.cells import plain
from celweave.formats.design import Design
from celweave.formats.wording import listed
from celweave.settings.design import AUTO, NONE, SCAN_DATE

_NUMBERED = "(id|no|nr|num|number|code|name|identifier)?"
_SUBJECT = re.compile(
    "(characteristics)?(individual|indiv|subject|subj|donor|patient|participant|volunteer|person"
    f"|animal|mouse|rat){_NUMBERED}(ch1)?"
)
_BATCH = re.compile(f"(characteristics)?batch{_NUMBERED}(ch1)?")
_TECHNICAL = re.compile("batch|scan|(?<![a-z])date", re.IGNORECASE)
_IDENTIFIER = re.compile(r".*\d.*|.")
_ANSWERS = [{"0", "1"}, {"y", "n"}, {"+", "-"}]


def is_technical(name: str) -> bool:
    """Whether a column records the processing, and so is meant to follow batches and dates."""
    return bool(_TECHNICAL.search(name))


class Sheet:
    """The columns of the included samples."""

    def __init__(self, design: Design, reference: Sequence[str] = ()) -> None:
        self._design, self._reference = design, [level.casefold() for level in reference]
        self._labels = design.cells | design.categorical
        self.group = next((name for name in design.categorical if plain(name) == "group"), None)

    def variables(self) -> list[Variable]:
        """The columns that describe the samples, and do not just name them."""
        return [self.variable(name) for name in [*self._design.numeric, *self._design.categorical]]

    def variable(self, name: str) -> Variable:
        if name in self._design.numeric:
            return Variable(name, self._design.numeric[name])
        labels = self._labels[name]
        first = (x for level in self._reference for x in labels if x and x.casefold() == level)
        return factor(name, labels, next(first, None))

    def find(self, key: str, name: str) -> str:
        """The column that the setting `design.key` names, in any case."""
        known = list(self._labels)
        matches = [name] if name in known else [c for c in known if plain(c) == plain(name)]
        if len(matches) == 1:
            return matches[0]
        if not known:
            cause = f"names {name!r}, but no sample sheet describes the samples"
            raise InputError(f"design.{key}", cause, "Give a sheet that has this column.")
        remedy = f"{did_you_mean(name, known)}Choose from {listed(known, 12)}."
        raise InputError(f"design.{key}", f"the sample sheet has no column {name!r}", remedy)

    def block(self, setting: str, taken: Sequence[str]) -> Variable | None:
        if setting == NONE:
            return None
        if setting == AUTO:
            found = filter(_names_subjects, self._named_like(_SUBJECT, taken))
            return max(found, key=lambda column: len(column.levels), default=None)
        block = self._factor(self.find("block", setting))
        if len(block.levels) == 1 and None not in block.values:
            cause = f"every sample has the same {block.name!r}"
            raise InputError("design.block", cause, "Name the column that tells subjects apart.")
        return block

    def batch(self, setting: str, taken: Sequence[str], days: list[str | None]) -> Variable | None:
        if setting == NONE:
            return None
        if setting == AUTO:
            return next(iter(self._named_like(_BATCH, taken)), None)
        if plain(setting) != plain(SCAN_DATE) or plain(setting) in map(plain, self._labels):
            return self._factor(self.find("batch", setting))
        if not any(days):
            cause = "the source records no scan dates"
            raise InputError("design.batch", cause, "Name a column of the sample sheet instead.")
        return factor(SCAN_DATE, days)

    def _named_like(self, pattern: re.Pattern[str], taken: Sequence[str]) -> list[Variable]:
        """Those with several values that repeat, unless a setting gives them another role."""
        names = (name for name in self._labels if plain(name) not in map(plain, taken))
        found = (self._factor(name) for name in names if pattern.fullmatch(plain(name)))
        return [column for column in found if repeats(column) and len(column.levels) > 1]

    def _factor(self, name: str) -> Variable:
        return factor(name, self._labels[name])


def repeats(column: Variable) -> bool:
    return len(column.levels) < len(column.values) - column.values.count(None)


def _names_subjects(column: Variable) -> bool:
    """A column `patient` may also say yes or no, and `mouse` wild type or mutant."""
    if len(column.levels) > 2:
        return True
    answers = {level.casefold() for level in column.levels} in _ANSWERS
    return not answers and all(map(_IDENTIFIER.fullmatch, column.levels))
