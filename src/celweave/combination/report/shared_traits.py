"""The consensus against the traits that several studies have."""

import pandas as pd
from matplotlib.figure import Figure

from celweave.network.report.trait_figures import signed_tests, trait_figure
from celweave.network.tables import NetworkTables


class SharedTraits:
    """The figure's stars and the finding come from one choice of tests, so that they agree."""

    def __init__(self, network: NetworkTables, technical: list[int], fdr: float) -> None:
        self._modules, self._fdr = network.modules, fdr
        every = signed_tests(network.module_traits)
        tests = self.tests = every[every["studies"] > 1]
        most_agree = 2 * tests["agreeing"] > tests["studies"]
        self.found = tests[(tests["q"] <= fdr) & most_agree & ~tests["module"].isin(technical)]
        # A level is named only where other levels of its trait are shared.
        alone = every[~every["name"].isin(tests["name"])]
        names: pd.Series = alone["name"].where(alone["trait"].isin(tests["trait"]), alone["trait"])
        self.unshared = sorted(set(names))

    def figure(self) -> Figure:
        shown = NetworkTables()
        shown.modules, shown.module_traits = self._modules, self.tests.assign(q=self.found["q"])
        return trait_figure(shown, self._fdr)
