"""The network's figures."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba

from celweave.network.report.module_figures import dendrogram_figure
from celweave.network.tables import ModuleSummary, NetworkTables
from celweave.numerics.colours import module_colour


def test_a_pruned_branch_keeps_its_modules_colour():
    unmerged, labels = [1, 1, 2, 2, 3, 3], [0, 1, 0, 2, 0, 0]
    network = NetworkTables()
    network.nodes = pd.DataFrame({"module": labels})
    network.dendrogram = pd.DataFrame(
        {"left": [0, 2, 4, 6, 9], "right": [1, 3, 5, 7, 8], "height": range(5)}
    )
    network.module_summary = ModuleSummary(labels, [], [], [], unmerged=unmerged)
    bands = dendrogram_figure(network).axes[1].images[0].get_array()
    expected = [[to_rgba(module_colour(module)) for module in band] for band in (unmerged, labels)]
    np.testing.assert_allclose(bands, expected)
