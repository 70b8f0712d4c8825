"""Build a small network under each normalization, and compare them."""

from pathlib import Path

import numpy as np

from celweave.adjustment.combat import fit_correction
from celweave.design.roles import Adjustment, Dependence
from celweave.network import stability
from celweave.network.genes import CONTROL, chosen_genes
from celweave.network.tables import NetworkTables
from celweave.numerics.ranking import most_variable
from celweave.parallel import imap
from celweave.settings.network import StabilitySettings
from celweave.store.expression import read_blocks, read_expression

_RANDOM_GENES = 2500


def compare_networks(
    folder: Path,
    to: Path,
    expressions: list[Path],
    settings: StabilitySettings,
    adjustment: Adjustment,
    dependence: Dependence,
    threads: int = 1,
) -> None:
    """All methods get the primary one's most variable genes, and its power."""
    network = NetworkTables(folder)
    chosen = chosen_genes(network.genes)
    rows = chosen.index.to_numpy()[most_variable(chosen["mad"].to_numpy(), settings.genes)]
    any_gene = np.flatnonzero(network.genes["status"] != CONTROL)
    random_rows = np.random.default_rng(settings.seed).permutation(any_gene)[:_RANDOM_GENES]
    both = np.concatenate([rows, random_rows])
    paths = dict(zip(settings.methods, expressions, strict=True))

    def build(method: str, power: float | None) -> stability.SmallNetwork:
        values = read_expression(paths[method], both).values
        if adjustment.removed:
            values = fit_correction(read_blocks(paths[method]), adjustment).apply(values, both)
        return stability.small_network(
            values[: len(rows)], values[len(rows) :], settings, dependence, power
        )

    reference = build(settings.primary, None)
    others = [method for method in settings.methods if method != settings.primary]
    rest = imap(lambda method: build(method, reference.power), others, threads, "Networks")
    built = {settings.primary: reference, **dict(zip(others, rest, strict=True))}

    network.stability = stability.summary(built, settings.primary, len(rows))
    network.stability_pairs = stability.agreement(built)
    network.random_pairs = stability.random_histograms(built)
    network.save(to, *NetworkTables.STABILITY)
