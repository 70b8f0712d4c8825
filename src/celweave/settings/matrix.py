"""How an expression matrix is read, and prepared for correlation."""

from dataclasses import dataclass
from typing import Annotated, Literal

from celweave.settings.fields import Names, Section, number, setting


@dataclass(frozen=True)
class MatrixSettings(Section):
    genes_in: Literal["auto", "rows", "columns"] = setting(
        "auto",
        "Whether the matrix has its genes in rows or in columns. `auto` decides from the sample "
        "sheet and the matrix's shape.",
    )
    ignore: Names = setting([], "Columns or rows of the matrix to leave out.")
    keep: Names = setting(
        [],
        "Columns or rows of the matrix to read as samples or genes, although they look like "
        "annotation, a statistic or a trait.",
    )
    assay: Literal["auto", "bulk"] = setting(
        "auto",
        "`auto` refuses a matrix that seems to hold proteins or single cells. `bulk` says that it "
        "is bulk gene expression.",
    )
    scale: Literal["auto", "log", "linear", "counts", "tpm"] = setting(
        "auto",
        "What kind of values the matrix holds. `log` values are used as they are, and `linear` "
        "ones are converted to log2. `counts` are RNA-seq reads, which may be estimates. `tpm` "
        "also covers FPKM and CPM. `auto` decides from the values.",
    )
    min_count: Annotated[float, number(ge=0)] = setting(
        10.0,
        "For counts: a gene is kept if it has this many reads in a quarter of the samples. The "
        "limit is for a sample of median depth, and is scaled for the others.",
    )
    normalization: Literal["auto", "quantile", "none"] = setting(
        "auto",
        "`auto` divides counts and TPM by size factors, and normalizes other values by quantiles "
        "if the samples' distributions plainly differ. `quantile` always applies quantiles, and "
        "`none` applies neither.",
    )
