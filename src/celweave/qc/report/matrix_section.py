"""The report's section on quality control, for an expression matrix."""

from collections.abc import Iterator

from celweave.qc.report import section
from celweave.qc.report.distribution_figures import given_figure, model_figure
from celweave.qc.report.findings import findings
from celweave.qc.tables import QualityTables
from celweave.report.section import Plot, Section


def matrix_section(qc: QualityTables) -> Section:
    return Section(
        title="Quality control",
        intro="Each sample is compared with the others. A flag asks for a look and removes "
        "nothing. To leave a sample out, set exclude in the sample sheet and run again.",
        findings=findings(qc),
        items=[
            *section.measure_tables(qc),
            section.rules_table(qc),
            *_distributions(qc),
            *section.similarity_items(qc),
        ],
        methods=[
            "Sample quality was assessed by relative log expression (RLE).",
            *section.comparison_sentences(qc),
        ],
    )


def _distributions(qc: QualityTables) -> Iterator[section.Item]:
    boxes = section.how_to_read_boxes(qc)
    what = "The logs of the values, before any normalization."
    if "size_factor" in qc.arrays:
        what = "log2(x + 1) of the genes that were kept, before size factors."
    yield Plot(
        "distributions",
        "Distributions as given",
        f"{what} {boxes} Normalization removes a shift, but a sample far below the rest is also "
        "less precise.",
        given_figure(qc),
        QualityTables.distributions.path,
    )
    if len(qc.arrays) < 2:
        yield "RLE and correlations compare samples, so they need at least two."
        return
    yield Plot(
        "rle",
        "Relative log expression (RLE)",
        "Each gene's value as analysed, less its median over the samples. A sound sample is narrow "
        f"and centred on 0. {boxes}",
        model_figure(qc),
        QualityTables.distributions.path,
    )
