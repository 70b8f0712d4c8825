"""The results that the explorer draws on."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from celweave.correlation.tables import CorrelationTables
from celweave.enrichment.tables import EnrichmentTables
from celweave.network.tables import NetworkTables
from celweave.qc.tables import QualityTables
from celweave.store.result import Result
from celweave.traits.tables import TraitTables


@dataclass(frozen=True)
class Stages:
    """Quality control always runs. Any other stage may have left nothing."""

    qc: QualityTables
    correlation: CorrelationTables
    network: NetworkTables
    enrichment: EnrichmentTables
    traits: TraitTables

    @classmethod
    def of(cls, folder: Path) -> Stages:
        return cls(
            QualityTables(folder),
            CorrelationTables(folder),
            NetworkTables(folder),
            EnrichmentTables(folder),
            TraitTables(folder),
        )


def rows_of(result: Result, name: str) -> pd.DataFrame:
    """A table, or an empty one if the run did not make it."""
    return getattr(result, name) if result.has(name) else pd.DataFrame()
