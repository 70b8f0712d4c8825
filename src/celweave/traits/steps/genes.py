"""Test every gene against every trait."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.design.roles import StudyDesign
from celweave.formats.control_names import named_as_controls
from celweave.formats.results import read_result
from celweave.store.expression import read_blocks
from celweave.traits.genes import count_genes, genes_against_traits
from celweave.traits.tables import TraitTables


def relate_genes(
    expression: Path, gene_info: Path, to: Path, design: StudyDesign, threads: int = 1
) -> None:
    info, traits = read_result(gene_info, text=["gene", "symbol"]), TraitTables()
    add_genes(traits, read_blocks(expression), info, design, threads)
    traits.save(to, *TraitTables.ALL)


def add_genes(
    traits: TraitTables,
    blocks: Iterable[np.ndarray],
    info: pd.DataFrame,
    design: StudyDesign,
    threads: int,
) -> None:
    """`info` has each row's gene, symbol and control. Controls keep their rows, but get no test."""
    controls = info["control"].to_numpy(bool) | named_as_controls(info["gene"])
    controls &= ~controls.all()  # then they are what the study is about
    genes, symbols = info["gene"].tolist(), info["symbol"].tolist()
    traits.design = design
    traits.genes = genes_against_traits(
        _blanked(blocks, controls), genes, symbols, design.traits, design.nuisance, threads
    )
    traits.comparisons = count_genes(traits.genes, len(genes))


def _blanked(blocks: Iterable[np.ndarray], rows: np.ndarray) -> Iterator[np.ndarray]:
    for block in blocks:
        own, rows = np.split(rows, [len(block)])
        yield np.where(own[:, None], np.nan, block) if own.any() else block
