"""A combination as a Python user gets it."""

from pathlib import Path

from celweave.combination.choices import STRONG
from celweave.combination.report import figures
from celweave.combination.tables import CONDITIONS, CombinedTables
from celweave.combination.technical import all_technical
from celweave.errors import InputError
from celweave.formats.wording import counted, listed
from celweave.network.kinds import TECHNICAL
from celweave.network.result import Network
from celweave.report.display import Displayed, Figure, Overview, styled
from celweave.store.result import Result


class Combined(CombinedTables, Displayed):
    """Several studies, from `celweave.combine`, or the conditions of `network.compare_by`.

    The tables are DataFrames with the columns of their files (see docs/combining.md).

    Attributes:
        studies: The size and weight of each.
        samples: Each sample's study, and the earlier sample that it repeats, if any.
        preservation, submodule_preservation: How well each study's sets hold in the others.
        overlap: The pairs of modules, from two studies, that share their genes.
        network: The consensus, with the tables and exports of any network.
        study_modules, study_traits: The consensus's modules in each study by itself.
        changed_modules, changed_submodules, changed_genes: The tests of change.
    """

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder)
        self.network = Network(folder)

    def with_inner(self, folder: Path) -> list[tuple[Result, Path]]:
        return [(self, folder), *self.network.with_inner(folder)]

    def as_conditions(self, folder: Path) -> list[tuple[Result, Path]]:
        """The same, for the network whose conditions these are and that is saved in `folder`."""
        return self.with_inner(folder / CONDITIONS)

    @styled
    def plot_preservation(self) -> Figure:
        """Each module's Zsummary in the other studies, against its size."""
        return figures.preservation_figure(self)

    @styled
    def plot_overlap(self, study: str | None = None, other: str | None = None) -> Figure:
        """The genes that the modules of two studies share; by default, of the first two."""
        pairs = self.preservation[["study", "tested_in"]].drop_duplicates().to_numpy().tolist()
        for first, second in pairs:
            if study in (None, first) and other in (None, second):
                return figures.overlap_figure(self, first, second)
        known = listed([" in ".join(pair) for pair in pairs], 6) or "none"
        raise InputError("plot_overlap", "those modules were not compared", f"These were: {known}.")

    @styled
    def plot_support(self) -> Figure:
        """How many of the studies support the edges of the consensus."""
        return figures.support_figure(self.network, len(self.studies))

    @styled
    def plot_changes(self) -> Figure:
        """The mean kME of each module of the consensus in one study, against another."""
        return figures.changes_figure(self, all_technical(self.study_modules, self.network))

    def _overview(self) -> Overview:
        if not all(map(self.has, ("studies", "preservation", "changed_modules"))):
            return Overview("Combined studies", ["The run has not ended."])
        z = self.preservation["z_summary"][self.preservation["kind"] != TECHNICAL].dropna()
        changes, technical = self.changed_modules, all_technical(self.study_modules, self.network)
        changes = changes[~changes["module"].isin(technical)]
        lines = [
            f"A module holds strongly in {(z > STRONG).sum()} of {counted(len(z), 'test')}.",
            f"`network` is the consensus, with {counted(len(self.network.modules), 'module')}, of "
            f"which {changes.loc[changes['changed'].astype(bool), 'module'].nunique()} change.",
        ]
        return Overview(
            f"Comparison of {listed(list(self.studies['study']), 5)}", lines, self.studies
        )
