"""All the settings of a run."""

from dataclasses import dataclass, field
from typing import Annotated

from celweave.settings.blocks import BlocksSettings
from celweave.settings.combine import CombineSettings
from celweave.settings.design import DesignSettings
from celweave.settings.downloads import DownloadsSettings
from celweave.settings.evaluation import EvaluationSettings
from celweave.settings.fields import Names, Section, setting, whole
from celweave.settings.matrix import MatrixSettings
from celweave.settings.network import NetworkSettings
from celweave.settings.normalization import NormalizationSettings

AUTO_SETS, GO_SETS, NO_SETS = "auto", "go", "none"  # in `gene_sets`, where all else is a file


@dataclass(frozen=True)
class Settings(Section):
    source: str = setting(
        "",
        "A folder or archive of CEL files, a GEO or ArrayExpress accession, or an expression "
        "matrix.",
    )
    layout: str | None = setting(
        None,
        "The chip's layout, such as a CDF file, which says which probes form each probeset. By "
        "default the Bioconductor package that the CEL files name is fetched.",
    )
    samples: str | None = setting(
        None, "The sample sheet: a table with a row for each sample, and its group and traits."
    )
    subset: bool = setting(
        False,
        "Analyse only the samples that have a row in the sheet. Otherwise a sample without a row "
        "is an error.",
    )
    annotation: str | None = setting(
        None,
        "A table of probesets and gene symbols, or the chip's annotation package. A run that "
        "fetches its study or its layout also fetches the symbols.",
    )
    gene_sets: Names = setting(
        [AUTO_SETS],
        "The gene sets that label the modules: GMT files, and `go` (or the file of `GO.db`) for "
        "the Gene Ontology. `auto` is `go` if the run downloads something anyway. `none` uses no "
        "sets.",
    )
    organism: str | None = setting(
        None,
        "The organism, such as `human` or `Mus musculus`, or the file of its Bioconductor "
        "package. By default it is told from the chip or from Ensembl IDs.",
    )
    chip: Names = setting(
        [],
        "The chip type to analyse, if the source has several. Name more than one to pool them. "
        "For a matrix of probesets, it says whose symbols to use.",
    )
    out: str = setting("results", "The results folder.")
    replace: bool = setting(
        False, "Whether this study may replace the results of a different one in `out`."
    )
    conda_cuda: Annotated[int, whole(ge=12, le=13)] = setting(
        13,
        "The CUDA release in the GPU's conda environment: 13, or 12 for older cards such as the "
        "V100.",
    )
    seed: Annotated[int, whole(ge=0)] = setting(
        1, "The seed for random sampling and simulations. The same seed gives the same results."
    )
    matrix: MatrixSettings = field(default_factory=MatrixSettings)
    normalization: NormalizationSettings = field(default_factory=NormalizationSettings)
    evaluation: EvaluationSettings = field(default_factory=EvaluationSettings)
    design: DesignSettings = field(default_factory=DesignSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    combine: CombineSettings = field(default_factory=CombineSettings)
    blocks: BlocksSettings = field(default_factory=BlocksSettings)
    downloads: DownloadsSettings = field(default_factory=DownloadsSettings)


EXAMPLE = "simulated:example"  # the source that stands for the simulated study
# The settings that name input files, which are looked for beside the config file too.
PATHS = ("source", "layout", "samples", "annotation")
