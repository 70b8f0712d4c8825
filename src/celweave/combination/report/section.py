"""The section on several studies or conditions: what holds, what they agree on, what changes."""

import pandas as pd

from celweave.combination.choices import STRONG, SUPPORT, WEAK
from celweave.combination.report import figures, findings
from celweave.combination.report.methods import add_methods
from celweave.combination.report.shared_traits import SharedTraits
from celweave.combination.tables import CONDITIONS, CombinedTables, Comparison
from celweave.combination.technical import all_technical, mostly_technical
from celweave.formats.wording import counted, listed, percent
from celweave.network.report.module_figures import hub_figure
from celweave.network.report.trait_figures import MOST_TRAITS
from celweave.network.tables import NetworkTables
from celweave.report.section import Finding, Heading, Plot, Section, Table, filled_columns
from celweave.store.result import Part

_SHOWN_ROWS = 300
_FEW_SAMPLES = 20


def combined_section(result: CombinedTables, network: NetworkTables, about: Comparison) -> Section:
    return _Writer(result, network, about).section


class _Writer:
    def __init__(self, result: CombinedTables, network: NetworkTables, about: Comparison) -> None:
        self.result, self.network, self.about = result, network, about
        self.root = f"{CONDITIONS}/" if about.column else ""
        self.noun, self.nouns = ("level", "levels") if about.column else ("study", "studies")
        self.fdr = about.network.fdr
        self.sources = mostly_technical(result.study_modules, network.modules)
        self.technical = all_technical(result.study_modules, network)
        title = f'Compared by "{about.column}"' if about.column else "Across studies"
        self.section = Section(
            title,
            f"Each of the {len(result.studies)} {self.nouns} has modules of its own, and so has "
            "their consensus, the network that they agree on. Each numbers its modules separately, "
            f"so module 3 of one {self.noun} is not module 3 of another. Correlations are computed "
            f"within each {self.noun}, and only then combined.",
        )
        self._studies()
        self._preservation()
        self._consensus()
        self._changes()
        add_methods(self.section, result, network, about)

    def _studies(self) -> None:
        studies = self.result.studies
        caption = f"The more samples a {self.noun} has, the more weight it has in the consensus."
        if not self.about.column:
            caption += " A sample that is in two studies is counted only in the first of them."
            matched = findings.matching(studies, self.network.genes, self.about.matched_on)
            self.section.findings.append(matched)
        self._table(self.nouns.capitalize(), caption, studies, CombinedTables.studies)
        if small := studies["study"][studies["counted"] < _FEW_SAMPLES].tolist():
            text = (
                f"With under {_FEW_SAMPLES} samples in {listed(small, 4)}, a real module may fail "
                "to hold, and a real change may go unseen."
            )
            self.section.findings.append(Finding(text, warning=True))

    def _preservation(self) -> None:
        result, items = self.result, self.section.items
        table = result.preservation.dropna(subset="z_summary")
        items.append(Heading("Which modules hold"))
        if table.empty:
            items.append(f"No {self.noun} has a module that could be tested in another.")
            return
        self.section.findings += findings.preservation(result.preservation)
        caption = (
            f"Above {STRONG}, the evidence that a module holds is strong; below {WEAK} there is "
            "none. Zsummary grows with a module's size. Small grey dots are submodules. Where "
            "not all numbers fit, the modules that hold least are numbered first."
        )
        path = self._path(CombinedTables.preservation)
        figure = figures.preservation_figure(result)
        items.append(Plot("preservation", "Preservation", caption, figure, path))
        caption = (
            "Median rank compares the modules of one test whatever their size: 1 holds best. The "
            "best match is the other's module that shares the most genes; 0 is none. The kind is "
            f"that of the module in its own {self.noun}. A technical module follows the samples' "
            "quality, and is no finding even if it holds."
        )
        shown = ["study", "module", "kind", "tested_in", "genes", "z_summary", "median_rank"]
        listing = filled_columns(result.preservation[[*shown, "best_match", "jaccard"]])
        listing = listing.rename(columns={"module": "its_module"})
        self._table("Each module in the others", caption, listing, CombinedTables.preservation)
        study, other = table.iloc[0][["study", "tested_in"]]
        caption = (
            "The darker a cell, the more of their genes the two modules share. White means no more "
            "than by chance. A module that splits or merges has several cells."
        )
        figure = figures.overlap_figure(result, study, other)
        title, path = f"Modules of {study} and {other}", self._path(CombinedTables.overlap)
        items.append(Plot("overlap", title, caption, figure, path))

    def _consensus(self) -> None:
        network, items, count = self.network, self.section.items, len(self.result.studies)
        modules, edges = network.modules, network.edges
        text = (
            f"The consensus of {counted(len(network.nodes), 'gene')} has "
            f"{counted(len(modules), 'module')}, {counted(len(network.submodules), 'submodule')} "
            f"and {counted(len(edges), 'edge')}."
        )
        items.append(Heading("The consensus"))
        if len(edges):
            share = percent((edges["support"] >= 2).mean())
            text += f" Two {self.nouns} or more support {share} of the edges."
            caption = (
                f"A {self.noun} supports an edge if the two genes correlate in it alone, in the "
                f"same direction, at p ≤ {SUPPORT}. The table names them."
            )
            figure = figures.support_figure(network, count, self.nouns)
            path = self._path(NetworkTables.edges)
            items.append(Plot("support", "Support of the edges", caption, figure, path))
        self.section.findings.append(Finding(text))
        if modules.empty:
            return
        caption = "A technical module follows the samples' quality, and is no finding."
        if len(self.sources):
            self.section.findings.append(findings.technical_origin(self.sources, modules))
            caption += f" Nor is one that comes mostly from a {self.noun}'s technical module."
            origins = self.sources.set_index("module")["study"]
            modules = modules.assign(technical_in=modules["module"].map(origins).fillna(""))
        listing = filled_columns(modules.drop(columns=["subgroup_samples", "top_hub_symbol"]))
        self._table("Modules of the consensus", caption, self._own(listing), NetworkTables.modules)
        caption = (
            f"This is the share of its genes' variance that a module explains in each {self.noun}. "
            "Every sample counts in full, so a subgroup module, which a few extreme samples make, "
            'can score high here and low under "What changes", where such samples count for less.'
        )
        figure = figures.tightness_figure(self.result, network)
        path = self._path(CombinedTables.study_modules)
        title = f"Variance explained in each {self.noun}, extreme samples included"
        items.append(Plot("tightness", title, caption, figure, path))
        caption = (
            "The most central genes of the largest modules. Lines are only each gene's strongest "
            "edges, so hubs with no line between them may still correlate closely."
        )
        path = self._path(NetworkTables.nodes)
        items.append(Plot("hubs", "Hubs of the consensus", caption, hub_figure(network), path))
        self._traits()

    def _traits(self) -> None:
        network, items = self.network, self.section.items
        if network.module_traits.empty:
            return
        traits, each = SharedTraits(network, self.technical, self.fdr), CombinedTables.study_traits
        if len(traits.found):
            finding = findings.clearest_trait(traits.found, network.modules, self.nouns)
            self.section.findings.append(finding)
        if len(traits.tests):
            caption = (
                f"Each {self.noun} is tested by itself, and the tests of a shared trait are "
                "combined. Red means that the module is higher where the trait is higher. A star "
                f"marks q ≤ {self.fdr:g}, with the same direction in more than half of the "
                f"{self.nouns} that have the trait."
            )
            if self.technical:
                caption += " Technical modules, and those that come mostly from one, get no star."
            if traits.tests["name"].nunique() > MOST_TRAITS:
                caption += f" The {MOST_TRAITS} traits with the clearest associations are drawn."
            path = self._path(NetworkTables.module_traits)
            items.append(Plot("traits", "Consensus and traits", caption, traits.figure(), path))
        if traits.unshared:
            items.append(
                f"A trait that could be tested in only one {self.noun} has no consensus, and is "
                f"not drawn. That applies to {listed(traits.unshared, 12)}. The tests of each "
                f"{self.noun} are in {self._path(each)}."
            )

    def _changes(self) -> None:
        result, items = self.result, self.section.items
        modules, genes = result.changed_modules, result.changed_genes
        items.append(Heading("What changes"))
        if modules.empty:
            items.append("The consensus has no module that could be tested for change.")
            return
        changed = modules[modules["changed"] & ~modules["module"].isin(self.technical)]
        genes = genes[genes["changed"].astype(bool) & ~genes["module"].isin(self.technical)]
        text = (
            f"At a false discovery rate of {self.fdr:g}, the co-expression of "
            f"{changed['module'].nunique()} of the consensus's {modules['module'].nunique()} "
            f"modules and of {counted(genes['gene'].nunique(), 'gene')} differs between "
            f"{self.nouns}."
        )
        if self.technical:
            numbers = listed([*map(str, self.technical)], 4)
            text += (
                f" That leaves out the modules that may be technical ({numbers}), and their genes."
            )
        if len(changed):
            text += f" {findings.clearest_change(changed, self.network.modules)}"
        self.section.findings.append(Finding(text))
        if not self.about.column:
            items.append(
                "Studies also differ in their chips, their noise and how varied their samples "
                "are. These tests show that co-expression differs, not that biology is the cause."
            )
        caption = (
            "Each dot is a module of the consensus, and red ones differ beyond chance. kME is a "
            "gene's correlation with the rest of its module. Extreme values are damped first, so a "
            "subgroup module can be low here though it explains much of its genes' variance."
        )
        if self.technical:
            caption += " Hollow dots are technical modules, or come mostly from one."
        figure = figures.changes_figure(result, self.technical)
        path, title = self._path(CombinedTables.changed_modules), "Co-expression in typical samples"
        items.append(Plot("changes", title, caption, figure, path))
        for title, table, part in [
            ("Modules that change", changed, CombinedTables.changed_modules),
            ("Genes that change", genes, CombinedTables.changed_genes),
        ]:
            if len(table):
                caption = "kME is the correlation with the module's other genes, on either side."
                listing = filled_columns(self._own(table.drop(columns="changed")))
                self._table(title, caption, listing, part)

    def _own(self, table: pd.DataFrame) -> pd.DataFrame:
        """Beside a study's own network, a plain `module` would be taken for one of that."""
        return table.rename(columns={"module": "consensus_module"}) if self.about.column else table

    def _path(self, part: Part[pd.DataFrame]) -> str:
        return self.root + part.path

    def _table(
        self, title: str, caption: str, rows: pd.DataFrame, part: Part[pd.DataFrame]
    ) -> None:
        self.section.items.append(Table(title, caption, rows, self._path(part), _SHOWN_ROWS))
