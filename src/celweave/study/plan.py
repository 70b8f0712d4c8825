"""The plan of a run: what the inputs hold, and how the work is cut into jobs."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil

from celweave.design.roles import StudyDesign
from celweave.formats.design import Design
from celweave.formats.input_record import InputItem
from celweave.settings.methods import METHODS
from celweave.settings.run import Settings
from celweave.store.preparation import Preparation
from celweave.study.members import FEWEST_SAMPLES, Member

FEWEST_NETWORK_SAMPLES = FEWEST_SAMPLES
MOST_CYCLIC_LOESS_ARRAYS = 100


@dataclass
class Plan:
    """It is kept as JSON, so that a cluster job loads it at once."""

    config: Settings
    design: Design  # of the included samples
    n_genes: int
    notes: list[str]
    inputs: list[dict[str, str]]  # role, path, sha256 and perhaps url of each input file
    prepared: dict[str, str]  # the files that were written while checking, by role
    n_excluded: int
    n_probes: int = 0
    array_blocks: list[list[list[str]]] = field(default_factory=list)  # path, sha256 of each file
    places: list[list[int]] = field(default_factory=list)  # each sample's block and row
    batches: list[list[int]] = field(default_factory=list)
    probeset_blocks: list[list[int]] = field(default_factory=list)
    scan_dates: list[str | None] = field(default_factory=list)
    chip: str | None = None
    has_symbols: bool = False
    first_genes: list[str] = field(default_factory=list)  # of a matrix, for `check` to show
    preparation: Preparation | None = None  # of a matrix
    sample_measures: dict[str, list[float]] = field(default_factory=dict)  # before it
    symbol_sources: list[str] = field(default_factory=list)  # packages, with their versions
    failed_download: str = ""  # the note on symbols or GO that could not be fetched
    roles: StudyDesign = field(default_factory=StudyDesign)  # of the sheet's columns
    members: list[Member] = field(default_factory=list)  # the studies or levels to compare
    matched_on: str = "id"
    input_record: list[InputItem] = field(default_factory=list)

    @property
    def is_combined(self) -> bool:
        """Whether it combines other runs' results, and has no samples of its own."""
        return bool(self.config.combine.studies)

    @property
    def from_cel(self) -> bool:
        return bool(self.array_blocks)

    @property
    def samples(self) -> list[str]:
        return self.design.samples

    @property
    def simulated(self) -> bool:
        return (self.chip or "").startswith("Simulated")

    @property
    def has_network(self) -> bool:
        return len(self.samples) >= FEWEST_NETWORK_SAMPLES

    @property
    def has_enrichment(self) -> bool:
        return self.has_network and "gene_sets" in self.prepared

    @property
    def has_design(self) -> bool:
        return bool(self.roles.traits or self.roles.nuisance.variables)

    @property
    def is_adjusted(self) -> bool:
        return bool(self.roles.adjustment.removed)

    @property
    def network_genes(self) -> int:
        wanted = self.config.network.genes
        return self.n_genes if wanted == "all" else min(wanted, self.n_genes)

    @property
    def primary(self) -> str:
        return self.config.normalization.primary_method

    @property
    def methods(self) -> list[str]:
        if not self.from_cel:
            return []
        wanted = list(self.config.normalization.methods)
        if "auto" in wanted:
            few = max(map(len, self.batches)) <= MOST_CYCLIC_LOESS_ARRAYS
            wanted += [name for name, method in METHODS.items() if few or not method.couples_arrays]
        return [name for name in METHODS if name in wanted or name == self.primary]

    def block_paths(self, block: str) -> list[str]:
        return [path for path, _ in self.array_blocks[int(block)]]

    def block_checksums(self, block: str) -> list[str]:
        return [checksum for _, checksum in self.array_blocks[int(block)]]

    def block_values(self) -> int:
        """The most intensities that one job holds."""
        return min(self.config.blocks.values, self.n_probes * sum(map(len, self.array_blocks)))


def probeset_blocks(offsets: list[int], arrays: int, values: int) -> list[list[int]]:
    """Runs of probesets with about equal numbers of probes, each within `values` if it can be."""
    count = ceil(offsets[-1] * arrays / values)
    cuts = sorted({bisect_left(offsets, offsets[-1] * i / count) for i in range(count + 1)})
    return [list(pair) for pair in pairwise(cuts)]
