"""The report's section on quality control, for a study of CEL files."""

from collections.abc import Iterator

from celweave.qc.flags import NUSE_LIMIT
from celweave.qc.report import section
from celweave.qc.report.distribution_figures import has_nuse, model_figure, raw_figure
from celweave.qc.report.findings import findings
from celweave.qc.report.image_figures import image_figure
from celweave.qc.tables import QualityTables
from celweave.report.citations import BOLSTAD_2005
from celweave.report.method_names import method_label
from celweave.report.section import Plot, Section

_MODEL = (
    "Array quality was assessed by a robust probe-level model (Huber's M-estimator, k = 1.345) "
    "of the normalized log2 intensities, from which came relative log expression (RLE), "
    "normalized unscaled standard errors (NUSE) and images of the residuals "
    "(Bolstad et al. 2005)."
)
_NO_DEGRADATION = (
    "RNA degradation was not measured, since this layout is not known to list each "
    "probeset's probes from 5' to 3', as the vendor's layouts of 3' arrays do."
)


def array_section(qc: QualityTables, method: str) -> Section:
    return Section(
        title="Quality control",
        intro="Each array is compared with the others, through a robust model of every probeset "
        f"({method_label(method)} data). A flag asks for a look and removes nothing. "
        "To leave an array out, set exclude in the sample sheet and run again.",
        findings=findings(qc),
        items=[
            *section.measure_tables(qc),
            *([_NO_DEGRADATION] if qc.arrays["degradation"].isna().all() else []),
            section.rules_table(qc),
            *_distributions(qc),
            *section.similarity_items(qc),
            *section.date_items(qc),
        ],
        methods=[_MODEL, *section.comparison_sentences(qc)],
        citations=[BOLSTAD_2005],
    )


def _distributions(qc: QualityTables) -> Iterator[section.Item]:
    n, boxes = len(qc.arrays), section.how_to_read_boxes(qc)
    yield Plot(
        "raw_intensity",
        "Raw intensities",
        "The perfect-match probes as scanned, one curve and one column for each array. "
        f"{boxes} Normalization removes a modest shift. A curve of another shape, or far from the "
        "rest, points to poor labelling, high background or saturation. The curves are in "
        "qc/raw_density.tsv.",
        raw_figure(qc),
        QualityTables.distributions.path,
    )
    if n < 2:
        yield "RLE, NUSE, chip images and correlations compare arrays, so they need at least two."
        return
    nuse = (
        "NUSE is the standard error of that expression over its median: a sound array is near 1, "
        f"and a median above {NUSE_LIMIT} (dashed) is a poor fit."
        if has_nuse(qc)
        else "NUSE is left out: it needs three arrays, and probesets of several probes."
    )
    yield Plot(
        "rle_nuse",
        "Relative log expression (RLE) and standard errors (NUSE)",
        "RLE is each probeset's expression less its median over the arrays: a sound array is "
        f"narrow and centred on 0. {nuse} {boxes}",
        model_figure(qc),
        QualityTables.distributions.path,
    )
    bold = "; names in bold are flagged" if qc.arrays["flagged"].any() else ""
    imaged = qc.residual_images.shape[1] - 2
    which = "Every array" if imaged == n else f"The {imaged} most blemished of the {n:,} arrays"
    yield Plot(
        "residual_images",
        "Chip images of residuals",
        f"{which}, worst first{bold}. Red is brighter than the model expects, "
        "blue is dimmer, and grey has no probes. A sound chip is an even speckle. Lines are "
        "scratches, discs are bubbles, and clouds are uneven hybridization or washing. Stripes "
        "that several arrays share come from the chip's design, as when protocols differ."
        + (" With two arrays, a blemish on one shows reversed on the other." if n == 2 else ""),
        image_figure(qc),
        QualityTables.residual_images.path,
    )
