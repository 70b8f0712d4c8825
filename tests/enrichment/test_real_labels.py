"""On real studies, a module's label fits what its genes are known for."""

import re

import pytest

import celweave

STUDIES = {
    "golub": (
        "hu6800",
        "human",
        {
            "CFD": "granule|secretory|myeloid|immun|defense",
            "CD79B": "B cell|ocyte activation|antigen receptor",
        },
    ),
    "liver": (
        "liver",
        "mouse",
        {"Cdk1": "mitot|division|cell cycle|M phase", "Fasn": "lipid|sterol"},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_well_known_genes_lie_in_modules_of_their_kind(data, name):
    chip, organism, known = STUDIES[name]
    network = celweave.coexpression(
        data / f"matrices/{name}_expression.tsv.gz",
        annotation=data / f"annotation/{chip}.tsv.gz",
        gene_sets=[data / f"gene_sets/{organism}_go_{part}.gmt.gz" for part in ("bp", "cc")],
        genes=2500,
        correlation="spearman",  # the quickest robust one
    )
    labels = network.nodes.merge(network.modules, on="module").set_index("symbol")["top_set"]
    for gene, pattern in known.items():
        assert re.search(pattern, labels[gene]), (gene, labels[gene])
    assert network.score["above_chance"].item()
