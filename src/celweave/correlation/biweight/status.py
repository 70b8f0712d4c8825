"""What became of a pair of genes."""

from enum import IntEnum


class Status(IntEnum):
    OK = 0
    COLLINEAR = 1  # the samples that count lie on a line: +1 or -1
    NOT_CONVERGED = 2  # the last iterate
    TOO_FEW_SAMPLES = 3  # in common: NaN
    NO_SPREAD = 4  # one gene is tied on the samples that count: NaN
    UNUSABLE_GENE = 5  # a gene that has no correlation with any other: NaN

    @property
    def label(self) -> str:
        return self.name.lower()
