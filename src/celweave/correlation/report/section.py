"""The report's section on the correlations: where outliers mattered, and what was unusual."""

from celweave.correlation.biweight.tally import describe_pairs
from celweave.correlation.report.figures import NAMED_SAMPLES
from celweave.correlation.result import NAMED_SUSPECTS, Correlation
from celweave.formats.wording import counted, listed, percent
from celweave.report.citations import HARDIN_2007, OWEN_2010
from celweave.report.section import Finding, Heading, Plot, Section, Table, filled_columns

SHOWN_ROWS = 500
_COUNTS = ["shared_samples", "samples_set_aside"]
_GENE_PROBLEMS = {
    "constant": "constant",
    "zero_mad": "with one value in most samples",
    "too_few_samples": "with too few values",
    "duplicate": "duplicated",
    "huge_outlier": "with a huge outlier",
    "missing_values": "with missing values",
}


def correlation_section(result: Correlation) -> Section:
    section = Section(
        "Robust correlation",
        "One bad value can make two genes look co-expressed, or hide that they are. Tukey's "
        "biweight correlation gives such samples little or no weight, so where it disagrees with "
        "Pearson's correlation, a few samples are behind the difference.",
    )
    _add_methods(section, result)
    _add_flags(section, result)
    _add_unusual(section, result)
    return section


def _add_methods(section: Section, result: Correlation) -> None:
    summary = result.summary
    start = "Co-expression between all pairs of the network's genes was measured by"
    missing = "missing_values" in summary.unusual_genes
    end = ", on the samples that each pair has in common." if missing else "."
    if summary.estimator != "biweight":
        section.methods.append(f"{start} {summary.estimator.title()}'s correlation{end}")
        return
    section.methods += [
        f"{start} Tukey's biweight correlation (Hardin et al. 2007; Owen 2010) with a breakdown of "
        f"{summary.breakdown:g}, started from each gene's median and median absolute "
        f"deviation{end}",
        "Pairs were flagged for inspection where it differed from Pearson's correlation by more "
        f"than {result.flag_counts.threshold:g}.",
    ]
    section.citations += [HARDIN_2007, OWEN_2010]


def _add_flags(section: Section, result: Correlation) -> None:
    flags, estimator = result.flag_counts, result.summary.estimator
    section.items.append(Heading("Flagged pairs"))
    if estimator != "biweight":
        section.items.append(
            "No pairs were flagged, since flags compare Pearson's correlation with the biweight, "
            f"and network.correlation is {estimator}."
        )
        return
    differ = f"Pearson's correlation and the biweight differ by more than {flags.threshold:g}"
    pairs = counted(flags.pairs, "gene pair")
    if "missing_values" in result.summary.unusual_genes:
        pairs += " with enough shared samples to compare them"
    if not flags.flagged:
        text = f"In none of {pairs} do {differ}."
        section.findings.append(Finding(text))
        section.items.append(text)
        return

    capped = ""
    if (kept := len(result.flagged_pairs)) < flags.flagged:
        capped = f" The file lists only the worst {kept:,} of the {flags.flagged:,} flagged pairs."
    share = percent(flags.flagged / flags.pairs)
    text = f"{differ} in {flags.flagged:,} of {pairs} ({share}). The network uses the biweight."
    section.findings += [Finding(text), *_suspects(result)]
    section.items += [
        text,
        Plot(
            "flagged_pairs",
            "The pairs with the largest disagreement",
            "Each point is a sample, at its log expression of the two genes. Crosses are the "
            "samples responsible: Pearson follows them, and the biweight follows the rest. The "
            "furthest is named. They may be faults, or biology that is confined to a few samples.",
            result.plot_flagged_pairs(),
            Correlation.flagged_points.path,
        ),
        _samples_plot(result),
        Table(
            "Flagged pairs, worst first",
            "The difference is Pearson less the biweight, and the samples are those responsible."
            + capped,
            filled_columns(result.flagged_pairs.drop(columns=_COUNTS)).round(3),
            Correlation.flagged_pairs.path,
            SHOWN_ROWS,
        ),
    ]


def _suspects(result: Correlation) -> list[Finding]:
    shares = result.flagged_arrays.set_index("sample")["share"]
    names = [f"{sample} ({percent(shares[sample])})" for sample in result.suspects]
    if not names:
        return []
    text = (
        f"{listed(names, NAMED_SUSPECTS)} {'is' if len(names) == 1 else 'are'} behind far more of "
        f"the outlier-driven gene pairs than the typical sample ({percent(shares.median())})."
    )
    return [Finding(text)]


def _samples_plot(result: Correlation) -> Plot:
    samples, flags = result.summary.samples, result.flag_counts
    caption = "No sample is responsible for far more pairs and genes than the others."
    if result.suspects:
        caption = (
            "Those in orange are responsible for far more flagged pairs than the others. Each may "
            "be faulty, or unlike the rest in its biology."
        )
    caption += " Several can be responsible for one pair, so the shares may add up to over 100%."
    if samples > NAMED_SAMPLES:
        caption += f" The top {NAMED_SAMPLES} of {samples:,} samples are shown."
    if flags.examined < flags.flagged:
        caption += f" Shares are from an even sample of {flags.examined:,} flagged pairs."
    title, figure = "Which samples are responsible", result.plot_flagged_samples()
    return Plot("flagged_samples", title, caption, figure, Correlation.flagged_arrays.path)


def _add_unusual(section: Section, result: Correlation) -> None:
    counts, pairs = result.summary.unusual_genes, describe_pairs(result.summary.unusual_pairs)
    kinds = [f"{counts[name]:,} {text}" for name, text in _GENE_PROBLEMS.items() if name in counts]
    genes = [f"Genes that needed care: {listed(kinds)}."] if kinds else []
    notes = " ".join(genes + pairs)
    section.items += [Heading("Unusual genes and pairs"), notes or "There were none."]
    if pairs or counts.keys() - {"missing_values"}:
        section.findings.append(Finding(notes))
    if len(result.unusual_genes):
        caption = "Where correlated is no, the gene has no correlations and no edges."
        shown, path = filled_columns(result.unusual_genes), Correlation.unusual_genes.path
        section.items.append(Table("Unusual genes", caption, shown, path))
    if len(result.unusual_pairs):
        caption = (
            "collinear: the samples that count lie on a line, which gives ±1. not_converged: the "
            "last estimate is used. too_few_samples and no_spread: there is no correlation."
        )
        shown, path = filled_columns(result.unusual_pairs), Correlation.unusual_pairs.path
        section.items.append(Table("Unusual pairs", caption, shown, path))
