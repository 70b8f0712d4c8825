"""The whole stage in memory, for Python users."""

from collections.abc import Sequence

import pandas as pd
from threadpoolctl import threadpool_limits

from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.tally import PairTally
from celweave.correlation.flagged_pairs import list_flagged
from celweave.correlation.result import Correlation
from celweave.correlation.stored import CorrelationMatrix, attributes
from celweave.correlation.tables import Measure
from celweave.correlation.unusual import list_unusual
from celweave.settings.network import NetworkSettings
from celweave.store.expression import Expression


def correlate(
    expression: Expression, symbols: Sequence[str], settings: NetworkSettings, threads: int = 1
) -> Correlation:
    """The matrix and the tables that the workflow writes for these genes."""
    measure = Measure(settings.correlation, settings.breakdown)
    names = pd.DataFrame({"gene": expression.genes, "symbol": list(symbols)})
    correlator = Correlator(
        expression.values, measure.estimator, measure.breakdown, threads, settings.device
    )
    result, tally = Correlation(), PairTally()
    with threadpool_limits(1):
        described = attributes(measure, len(expression.samples))
        result.stored = CorrelationMatrix(expression.genes, correlator.matrix(tally), described)
        result.held |= list_unusual(expression, names, measure, tally).held
        flagged = list_flagged(result, expression, names, settings.flag_difference, threads)
    result.held |= flagged.held
    return result
