"""The stage's sentences for a paper."""

from celweave.combination.choices import MOST_GENES, POOLED_SAMPLES, RELABELLINGS
from celweave.combination.report.findings import MATCHED_BY
from celweave.combination.tables import CombinedTables, Comparison
from celweave.formats.wording import counted, listed
from celweave.network.tables import NetworkTables
from celweave.report.citations import BENJAMINI_1995, HARDIN_2007, TRAAG_2019
from celweave.report.section import Section

LANGFELDER_2011 = (
    "Langfelder P, Luo R, Oldham MC, Horvath S (2011). Is my network module preserved and "
    "reproducible? PLoS Computational Biology 7:e1001057."
)
_MEASURES = {"pearson": "Pearson's correlation", "spearman": "Spearman's correlation"}


def add_methods(
    section: Section, result: CombinedTables, network: NetworkTables, about: Comparison
) -> None:
    studies, options = result.studies, about.network
    sizes = listed([f"{row.study} (n = {row.counted})" for row in studies.itertuples()], 10)
    noun = "level" if about.column else "study"
    if about.column:
        opening = f'The levels of "{about.column}" were analysed apart and compared: {sizes}.'
    else:
        opening = (
            f"The {len(studies)} studies, {sizes}, were analysed apart, and their genes were "
            f"matched by {MATCHED_BY[about.matched_on]}."
        )
    if repeated := int((studies["samples"] - studies["counted"]).sum()):
        opening += f" {counted(repeated, 'sample')} that an earlier study held counted only there."
    biweight = f"Tukey's biweight correlation (Hardin et al. 2007; breakdown {options.breakdown:g})"
    in_pairs = len(studies) <= about.settings.all_pairs_up_to
    section.methods += [
        opening,
        f"The preservation of each {noun}'s modules and submodules in "
        f"{'every other' if in_pairs else 'the others together'} was measured by Zsummary and "
        f"median rank (Langfelder et al. 2011), with {_MEASURES.get(options.correlation, biweight)}"
        f", a signed adjacency of power 12, at most {MOST_GENES:,} genes of a module and "
        f"{about.settings.permutations:,} permutations.",
        f"For a consensus of {counted(len(network.nodes), 'gene')}, the likeness of their "
        f"robust profiles in each {noun} was averaged, weighted by size. Modules were found "
        "among mutual neighbours by Leiden's method (Traag et al. 2019), and their members were "
        f"tested on at most {POOLED_SAMPLES} samples. Each gene's strongest pairs were tested in "
        f"each {noun} against its own permutation null, and the p-values were combined by "
        f"Stouffer's weighted method, at a false discovery rate of {options.fdr:g} among all pairs "
        "(Benjamini and Hochberg 1995).",
        "A change in the co-expression of a gene was the difference, on Fisher's scale, in its "
        "correlation with the other genes of its consensus module, and that of a module was the "
        f"mean of its genes'. Both were tested against {RELABELLINGS:,} permutations of the "
        "samples, at the same false discovery rate over all comparisons.",
    ]
    if len(network.module_traits):
        section.methods.append(
            f"Eigengenes were tested against traits within each {noun}, and the tests of a shared "
            "trait were combined by Stouffer's method or, for a whole factor, Fisher's."
        )
    if network.has("enrichment"):
        section.methods.append(
            "The consensus's modules were tested for over-representation of gene sets by the "
            "hypergeometric test, against its own annotated genes."
        )
    section.citations += [LANGFELDER_2011, BENJAMINI_1995, TRAAG_2019]
    if options.correlation == "biweight":
        section.citations.append(HARDIN_2007)
