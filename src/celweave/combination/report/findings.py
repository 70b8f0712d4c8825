"""The sentences with which the section opens the report."""

import pandas as pd

from celweave.combination.choices import FEWEST_GENES, LEAST_MATCHED, STRONG, WEAK
from celweave.combination.pooling import IN_FEW_STUDIES
from celweave.formats.wording import counted, listed, percent
from celweave.network.kinds import TECHNICAL
from celweave.report.section import Finding
from celweave.study.members import CONSENSUS

MATCHED_BY = {"symbol": "symbols", "id": "identifiers", "orthologue": "one-to-one orthologues"}
_WHY_LOST = {
    "symbol": "Symbols change over the years, so run the studies with annotations of the same "
    "age. If they are on one chip, give --match id.",
    "id": "If the studies are on different chips, run each with --annotation and give --match "
    "symbol.",
    "orthologue": "Check that the table of orthologues names the genes as the studies do.",
}
_MOST_PAIRS, _MOST_NAMED = 6, 3


def module_name(modules: pd.DataFrame, number: int) -> str:
    """`consensus module 3`, with its gene set where it has one."""
    label = modules.set_index("module")["top_set"][number]
    return f"consensus module {number}" + (f" ({label})" if label else "")


def matching(studies: pd.DataFrame, genes: pd.DataFrame, matched_on: str) -> Finding:
    """How many genes the studies share, and on what. A large loss is a warning."""
    shared = int(genes["status"].ne(IN_FEW_STUDIES).sum())
    smallest, size = studies.loc[studies["genes"].idxmin(), ["study", "genes"]]
    text = f"The studies share {counted(shared, 'gene')}, matched by {MATCHED_BY[matched_on]}."
    if shared >= LEAST_MATCHED * size:
        return Finding(text)
    text += (
        f" That is only {percent(shared / size)} of the {size:,} genes of {smallest}, and a module "
        f"that loses most of its genes may seem not to hold. {_WHY_LOST[matched_on]}"
    )
    return Finding(text, warning=True)


def preservation(table: pd.DataFrame) -> list[Finding]:
    """One for each study in each other or, with many, one for them all."""
    groups = table.groupby(["study", "tested_in"], sort=False)
    if len(groups) > _MOST_PAIRS:
        own = table[table["study"] != CONSENSUS]
        return [Finding(_verdicts(own, "test", "of a module elsewhere"))]
    return [
        Finding(_verdicts(own, "module", f"of {study} tested in {other}"))
        for (study, other), own in groups
    ]


def _verdicts(table: pd.DataFrame, noun: str, whose: str) -> str:
    is_technical = table["kind"] == TECHNICAL
    z = table["z_summary"][~is_technical]
    strong, weak, none = (z > STRONG).sum(), z.between(WEAK, STRONG).sum(), (z < WEAK).sum()
    text = (
        f"Of {counted(z.count(), noun)} {whose}, {strong:,} held strongly, {weak:,} weakly, and "
        f"{none:,} not at all."
    )
    if len(untested := table[~is_technical & table["z_summary"].isna()]):
        text += (
            f" {_numbered(untested).capitalize()} could not be tested, since a test needs "
            f"{FEWEST_GENES} shared genes and samples that did not define the module."
        )
    if is_technical.any():
        text += (
            f" The count leaves out {_numbered(table[is_technical])}, because a technical module "
            "follows the quality of the samples."
        )
    return text


def _numbered(table: pd.DataFrame) -> str:
    """Modules by their numbers, which say nothing where they are of several studies."""
    modules = table.drop_duplicates(["study", "module"])
    if len(modules) > _MOST_NAMED or modules["study"].nunique() > 1:
        return counted(len(modules), "module")
    return f"module{'s' * (len(modules) > 1)} {listed([*map(str, modules['module'])])}"


def technical_origin(sources: pd.DataFrame, modules: pd.DataFrame) -> Finding:
    """`sources` is the table of `mostly_technical`."""
    named = [
        f"{module_name(modules, row.module)} has {row.technical_genes:,} of its {row.size:,} genes "
        f"from module {row.technical_module} of {row.study}"
        for row in sources.itertuples()
    ]
    text = (
        "A module of the consensus is not offered as a finding if most of its genes come from a "
        "technical module, which follows the quality of the samples. Here, "
        f"{listed(named, _MOST_NAMED)}."
    )
    return Finding(text, warning=True)


def clearest_trait(tests: pd.DataFrame, modules: pd.DataFrame, nouns: str) -> Finding:
    best = tests.loc[tests["p"].idxmin()]
    return Finding(
        f"Of the traits that the {nouns} share, {best['name']} has the clearest tie, with "
        f"{module_name(modules, best['module'])}. The rank correlation is "
        f"{best['correlation']:.2f}, and has the same direction in {best['agreeing']:.0f} of "
        f"{best['studies']} {nouns}."
    )


def clearest_change(changed: pd.DataFrame, modules: pd.DataFrame) -> str:
    top = changed.loc[changed["z"].abs().idxmax()]
    return (
        f"The clearest change is in {module_name(modules, top['module'])}. On average, its genes "
        f"correlate with the rest of the module at {top['kme']:.2f} in {top['study']}, and at "
        f"{top['kme_versus']:.2f} in {top['versus']}."
    )
