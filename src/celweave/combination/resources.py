"""What the stage's jobs are expected to need. Times are CPU seconds."""

from dataclasses import dataclass

from celweave.combination.choices import POOLED_SAMPLES, RELABELLINGS, SAMPLES_OF_OTHERS
from celweave.network.resources import estimate_clustering_mb, estimate_null_mb
from celweave.study.members import Member

_BASE_MB = 500


@dataclass(frozen=True)
class Needs:
    megabytes: float
    seconds: float


class CombinationNeeds:
    """Every job is sized for the largest study."""

    def __init__(self, members: list[Member], permutations: int, comparisons: int) -> None:
        genes, samples = max(m.genes for m in members), max(m.samples for m in members)
        everyone = sum(member.samples for member in members)
        study_mb, pooled = genes * samples / 1.5e4, min(everyone, POOLED_SAMPLES)
        pair = samples + min(everyone, max(samples, SAMPLES_OF_OTHERS))
        self.modules = Needs(
            _BASE_MB + study_mb + genes / 50 + estimate_clustering_mb(samples),
            genes**2 * (samples + 70) / 2e9 + 5,
        )
        self.tree_mb = genes**2 / 1.2e5
        self.null = Needs(
            _BASE_MB + study_mb + estimate_null_mb(genes, samples, threads=1), 2 + samples / 50
        )
        self.preservation = Needs(
            _BASE_MB + 200 + genes * pair / 2e4, pair / 50 + genes * permutations / 2e5
        )
        self.consensus = Needs(
            _BASE_MB + study_mb + genes * (pooled + 600) / 2e4 + estimate_clustering_mb(samples),
            10 + genes * everyone / 2e5,
        )
        self.changes = Needs(
            _BASE_MB + genes * (pair / 1.5e4 + RELABELLINGS / 1e5),
            comparisons * genes * (pair + 200) / 2e6,
        )
