"""The main biological findings, by name."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from celweave.explorer.stages import Stages, rows_of
from celweave.formats.wording import counted
from celweave.network.graph import hub_table, node_labels
from celweave.network.kinds import SUBGROUP, TECHNICAL
from celweave.numerics.colours import module_colour
from celweave.report.exploration import Highlight, Link, address
from celweave.report.style import GREY
from celweave.traits.tables import FDR

_MOST, _MOST_TRAITS, _MOST_PER_TRAIT, _GENES = 6, 2, 2, 4
_LETTERS = 30  # of names, after which no more follow


def highlights(stages: Stages, fdr: float) -> list[Highlight]:
    modules = list(_modules(stages, fdr))
    traits = list(_traits(stages))[: max(_MOST_TRAITS, _MOST - len(modules))]
    return [*modules[: _MOST - len(traits)], *traits]


def _modules(stages: Stages, fdr: float) -> Iterator[Highlight]:
    """Those with both a trait and a label come first, and no one trait fills the list."""
    modules = rows_of(stages.network, "modules")
    if modules.empty:
        return
    tests = stages.network.module_traits.dropna(subset="pearson")
    strongest = tests[tests["q"] <= fdr].sort_values("explained", ascending=False, kind="stable")
    ties = strongest.drop_duplicates("module")[["module", "trait", "level", "pearson"]]
    modules = modules[modules["kind"] != TECHNICAL].merge(ties.astype({"module": int}), how="left")
    modules["label"] = modules.get("top_set", "")
    modules["tie"] = modules["pearson"].astype(float).abs().fillna(0)
    modules["weight"] = (
        modules["tie"] + 0.25 * (modules["label"] != "") + 0.2 * modules["stability"]
    )
    seen: Counter[str] = Counter()
    hubs, ranked = hub_table(stages.network.nodes), []
    for _, module in modules.sort_values("weight", ascending=False, kind="stable").iterrows():
        seen[module["trait"]] += 1
        ranked.append((module["tie"] > 0 and seen[module["trait"]] > _MOST_PER_TRAIT, module))
    for _, module in sorted(ranked, key=lambda pair: pair[0])[:_MOST]:
        number = module["module"]
        title = f"Module {number}" + (f": {module['label']}" if module["label"] else "")
        yield Highlight(
            Link(title, address("module", number)),
            f"{counted(module['genes'], 'gene')}{_behaviour(module)}. Hubs:",
            _gene_links(hubs[hubs["module"] == number]),
            module_colour(number),
        )


def _behaviour(module: pd.Series) -> str:
    if module["tie"]:
        r, trait, level = module["pearson"], module["trait"], module["level"]
        if level:
            return f", {'higher' if r > 0 else 'lower'} where {trait} is {level} (r = {r:.2f})"
        return f" that {'rise' if r > 0 else 'fall'} with {trait} (r = {r:.2f})"
    if module["kind"] == SUBGROUP:
        samples = module["subgroup_samples"].split("; ")
        return f" that stand out in {counted(len(samples), 'sample')}"
    return " that move together"


def _traits(stages: Stages) -> Iterator[Highlight]:
    """For each trait, the comparison with the most significant genes."""
    comparisons = rows_of(stages.traits, "comparisons")
    if comparisons.empty:
        return
    found = comparisons[comparisons["significant"] > 0]
    clearest = found.sort_values("significant", ascending=False, kind="stable")
    # Two columns of the sheet may split the samples in the same way.
    clearest = clearest.drop_duplicates(["significant", "top_gene"])
    for position, row in clearest.drop_duplicates("trait").head(_MOST).iterrows():
        genes = stages.traits.genes_of(position).head(row["significant"])
        title = f"{row['trait']}: {row['level']} against {row['versus']}"
        verb = "differs" if row["significant"] == 1 else "differ"
        if not row["level"]:
            title, verb = f"Genes and {row['trait']}", f"{verb} with it"
        yield Highlight(
            Link(title, address("trait", row["trait"], comparison=position)),
            f"{counted(row['significant'], 'gene')} {verb}, at a false discovery rate of "
            f"{FDR:.0%}. Clearest:",
            _gene_links(genes),
            GREY,
        )


def _gene_links(genes: pd.DataFrame) -> list[Link]:
    """The first few. A symbol says more than an identifier, so those that have one go first."""
    first = genes.head(2 * _GENES).sort_values("symbol", key=lambda s: s == "", kind="stable")
    named = first.assign(label=node_labels(first)).drop_duplicates("label").head(_GENES)
    named = named[named["label"].str.len().cumsum().shift(fill_value=0) < _LETTERS]
    pairs = zip(named["gene"], named["label"], strict=True)
    return [Link(label, address("gene", gene)) for gene, label in pairs]
