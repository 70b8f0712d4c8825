"""What a run was given and asked to do, as the report and the Methods paragraph tell it."""

from dataclasses import dataclass, field

from celweave.formats.wording import counted
from celweave.report.cover import Cover
from celweave.report.method_names import method_label
from celweave.settings.normalization import NormalizationSettings
from celweave.store.preparation import Preparation


@dataclass(frozen=True)
class Run:
    source: str
    from_cel: bool
    simulated: bool
    chip: str | None
    n_samples: int
    n_excluded: int
    n_genes: int
    n_probes: int
    methods: list[str]
    primary: str
    normalization: NormalizationSettings
    fewest_network_samples: int
    notes: list[str]
    preparation: Preparation | None = None  # of a matrix
    adjusted: bool = False  # for a batch or covariates
    notice: str = ""  # stands first in the report
    symbol_sources: list[str] = field(default_factory=list)

    def cover(self) -> Cover:
        return Cover(
            self.source, self._facts(), self.simulated, self.notice, self.notes, self._absent()
        )

    def _facts(self) -> list[str]:
        if not self.from_cel:
            sizes = [counted(self.n_samples, "sample"), counted(self.n_genes, "gene")]
            return [*sizes, "expression matrix"]
        normalization = "no" if self.primary == "none" else method_label(self.primary)
        return [
            counted(self.n_samples, "array"),
            *([self.chip] if self.chip else []),
            counted(self.n_genes, "probeset"),
            f"{normalization} normalization",
        ]

    def _absent(self) -> list[str]:
        reasons = []
        if self.n_samples < self.fewest_network_samples:
            reasons.append(
                f"No network was built: that takes at least {self.fewest_network_samples} "
                f"samples, and this study has {self.n_samples}. With so few, chance correlations "
                "cannot be told from real ones."
            )
        if not self.from_cel:
            reasons.append("Normalizations can be compared only from CEL files, not from a matrix.")
        return reasons
