"""Every gene against every trait, by moderated t and F."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from celweave.design import columns
from celweave.design.models import Models, Stratum, can_test
from celweave.design.roles import Nuisance, Variable
from celweave.numerics.fdr import q_values
from celweave.numerics.linear_model import Fit, LinearModel, fit_models
from celweave.parallel import imap
from celweave.traits.moderation import f_test, moderated, t_test
from celweave.traits.tables import COMPARISON, FDR, MOST_LEVELS_LISTED

COLUMNS = ["gene", "symbol", "trait", "level", "effect", "t", "p", "q", "f", "versus", "compared"]


@dataclass(frozen=True)
class _Test:
    """One model, and what is reported of it."""

    trait: str
    stratum: Stratum
    model: LinearModel
    levels: list[str] = field(default_factory=list)  # of its terms; a number's is blank
    versus: str = ""
    overall: bool = False


def genes_against_traits(
    blocks: Iterable[np.ndarray],
    genes: Sequence[str],
    symbols: Sequence[str],
    traits: Sequence[Variable],
    nuisance: Nuisance,
    threads: int = 1,
) -> pd.DataFrame:
    """`blocks` hold the unadjusted values. Within each comparison, the clearest gene is first."""
    if not traits:
        return pd.DataFrame(columns=COLUMNS)
    models = Models(nuisance, len(traits[0].values))
    tests = [test for trait in traits for test in _tests(trait, models)]
    fits = fit_models([test.model for test in tests], blocks, threads)
    names = pd.DataFrame({"gene": genes, "symbol": symbols})
    pairs = zip(tests, fits, strict=True)
    tables = imap(lambda pair: list(_tables(*pair, names)), pairs, threads)
    return pd.concat([table for some in tables for table in some], ignore_index=True)


def _tests(trait: Variable, models: Models) -> Iterator[_Test]:
    terms = columns.terms(trait)
    whole, several = models.overall(terms), terms.shape[1] > 1
    versus, *levels = trait.levels or ["", ""]
    if len(levels) >= MOST_LEVELS_LISTED:
        levels = []
    if len(whole) == 1:
        [(stratum, model)] = whole.items()
        yield _Test(trait.name, stratum, model, levels, versus, several)
        return
    # Some levels meet within subjects and others do not, so each pair needs its own model.
    yield from (_Test(trait.name, *tested, overall=True) for tested in whole.items())
    for level in levels:
        pair = columns.terms(Variable(trait.name, trait.values, [versus, level]))
        stratum = models.stratum(pair)
        if can_test(model := models.model(pair, stratum)):
            yield _Test(trait.name, stratum, model, [level], versus)


def _tables(test: _Test, fit: Fit, names: pd.DataFrame) -> Iterator[pd.DataFrame]:
    variances, blank = moderated(fit), np.full(len(names), np.nan)

    def table(
        level: str, effect: np.ndarray, t: np.ndarray, f: np.ndarray, p: np.ndarray
    ) -> pd.DataFrame:
        order = np.lexsort((-np.abs(effect), p))
        p, tested = p[order], np.count_nonzero(np.isfinite(p))
        q = np.concatenate([q_values(p[:tested], np.ones(tested, int)), blank[tested:]])
        versus = test.versus if level else ""
        cells = [test.trait, level, effect[order], t[order], p, q, f[order], versus]
        named = dict(zip(COLUMNS[2:], [*cells, test.stratum.value], strict=True))
        return names.take(order).assign(**named)

    if test.overall:
        yield table("", fit.span, blank, *f_test(fit, variances))
    for term, level in enumerate(test.levels):
        if np.isfinite(test.model.complete.variances[0, term]):
            t, p = t_test(fit, term, variances)
            yield table(level, fit.effect(term), t, blank, p)


def count_genes(table: pd.DataFrame, genes: int) -> pd.DataFrame:
    """A row for each comparison of `genes_against_traits`."""
    first = table[::genes].reset_index(drop=True)
    q, t = (table[name].to_numpy(float).reshape(-1, genes) for name in ("q", "t"))
    signed = np.where(np.isfinite(t).any(axis=1), 1, np.nan)  # an overall test has no direction
    return first[COMPARISON].assign(
        tested=np.isfinite(q).sum(axis=1),
        significant=(q <= FDR).sum(axis=1),
        higher=signed * ((q <= FDR) & (t > 0)).sum(axis=1),
        lower=signed * ((q <= FDR) & (t < 0)).sum(axis=1),
        top_gene=first["gene"],
        top_symbol=first["symbol"],
    )
