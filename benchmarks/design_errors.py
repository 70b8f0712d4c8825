"""How often the tests raise false alarms, with the design and without it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import celweave
from benchmarks.harness import heading, real_data, row
from celweave.adjustment.combat import adjust
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.matrix import Correlator
from celweave.design import columns
from celweave.design.resolve import resolve_design
from celweave.design.roles import INDEPENDENT, Dependence, Nuisance, StudyDesign, Variable, factor
from celweave.formats.design import Design
from celweave.network.null import Effort
from celweave.network.significance import assess_pairs
from celweave.settings.design import DesignSettings
from celweave.traits.genes import genes_against_traits
from celweave.traits.modules import modules_against_traits
from celweave.traits.scores import Members, without_means

GENES, LABELLINGS, TAIL = 2000, 400, 1e-4
STUDIES = {
    "6 subjects x 4": {"subject": "aaaabbbbccccddddeeeeffff", "group": "x" * 12 + "y" * 12},
    "7 subjects of 2 to 8": {
        "subject": "".join(name * size for size, name in enumerate("abcdefg", 2)),
        "group": "".join(name * size for size, name in enumerate("xyxyxyx", 2)),
    },
    "2 batches of 6, balanced": {"batch": "aaaaaabbbbbb", "group": "xxxyyy" * 2},
    "8 batches of 3": {"batch": "".join(sorted("abcdefgh" * 3)), "group": "xy" * 12},
    "2 batches of 12, groups 10:2": {
        "batch": "a" * 12 + "b" * 12,
        "group": "x" * 10 + "yyxx" + "y" * 10,
    },
    "2 batches of 40, groups 38:2": {
        "batch": "a" * 40 + "b" * 40,
        "group": "x" * 38 + "yyxx" + "y" * 38,
    },
    "12 subjects x 3, in 3 batches": {
        "subject": "".join(sorted("abcdefghijkl" * 3)),
        "batch": "a" * 12 + "b" * 12 + "c" * 12,
        "group": "".join(name * 3 for name in "xxxyxxyyxyyy"),
    },
}


def noise_studies() -> Iterator[tuple[str, StudyDesign, np.ndarray]]:
    """Unrelated genes, each with its own differences between subjects and between batches."""
    rng = np.random.default_rng(1)
    for name, cells in STUDIES.items():
        sheet: dict[str, list[str | None]] = {key: list(text) for key, text in cells.items()}
        size = len(sheet["group"])
        described = Design(
            [*map(str, range(size))], [False] * size, sheet["group"], sheet, {}, {}, []
        )
        design, values = resolve_design(described, DesignSettings()), rng.normal(size=(GENES, size))
        for variable in design.nuisance.variables:
            shifts = rng.normal(0, rng.uniform(0, 3, (GENES, 1)), (GENES, len(variable.levels)))
            values += shifts[:, columns.codes(variable)]
        yield name, design, values


def alarms(
    values: np.ndarray, eigengenes: np.ndarray, traits: list[Variable], nuisance: Nuisance
) -> tuple[float, float]:
    """The shares of the genes' and the eigengenes' tests with p < 0.05."""
    names, members = [""] * len(values), Members(values[:1], np.zeros(1, int), np.zeros(1))
    genes = genes_against_traits([values], names, names, traits, nuisance)
    modules = modules_against_traits(eigengenes, members, traits, nuisance, seed=1)
    return (genes["p"] < 0.05).mean(), (modules["p"] < 0.05).mean()


def pairs(values: np.ndarray, estimator: str, dependence: Dependence) -> str:
    r, measure = Correlator(values, estimator).matrix(), Estimator(estimator, 0.2)
    tests = assess_pairs(r, values, measure, 0.05, 1, 1, Effort.QUICK, dependence)
    share = tests.counts[tests.p <= TAIL].sum() / tests.counts.sum()
    return f"{share / TAIL:.1f} ({tests.counts[tests.q <= 0.05].sum():,})"


def simulated() -> None:
    heading(
        "Simulated noise: tests of the group with p < 0.05",
        "Study",
        "Genes",
        "ignoring",
        "Eigengenes",
        "ignoring",
    )
    for name, design, values in noise_studies():
        both = [
            alarms(
                values, without_means(values, design.adjustment), design.traits, design.nuisance
            ),
            alarms(values, adjust(values, design.adjustment), design.traits, Nuisance()),
        ]
        row(name, *(f"{share:.1%}" for shares in zip(*both, strict=True) for share in shares))
    title = f"Simulated noise: pairs with p < {TAIL:g}, over the expected number (edges)"
    heading(title, "Study", "Biweight", "ignoring", "Pearson", "ignoring")
    for name, design, values in noise_studies():
        adjusted, both = adjust(values, design.adjustment), (design.dependence, INDEPENDENT)
        row(
            name,
            *(pairs(adjusted, way, known) for way in ("biweight", "pearson") for known in both),
        )


def influenza(expression: pd.DataFrame, sheet: pd.DataFrame) -> None:
    network = celweave.coexpression(expression, sheet)
    nuisance, rng = network.traits.design.nuisance, np.random.default_rng(1)
    assert nuisance.block
    subjects, values = columns.codes(nuisance.block), expression.to_numpy()
    eigengenes = network.eigengenes.drop(columns="sample").to_numpy().T
    halves = (rng.permutation(subjects.max() + 1) % 2 for _ in range(LABELLINGS))
    labels = [factor(str(i), [*map(str, half[subjects])]) for i, half in enumerate(halves)]
    heading(
        f"Influenza: {LABELLINGS} random labellings of subjects, p < 0.05", "", "Genes", "Modules"
    )
    for name, known in [
        ("With the block", nuisance),
        ("Ignoring it", replace(nuisance, block=None)),
    ]:
        row(name, *(f"{share:.1%}" for share in alarms(values, eigengenes, labels, known)))
    heading(
        "Influenza: q < 0.05", "Trait", f"Of {len(values):,} genes", f"Of {len(eigengenes)} modules"
    )
    modules = network.module_traits.query("q < 0.05").groupby("trait")["module"].nunique()
    for found in network.traits.comparisons.itertuples():
        row(found.trait, f"{found.significant:,}", modules.get(found.trait, 0))


def main() -> None:
    simulated()
    if data := real_data():
        names = ("flu_expression.tsv.gz", "flu_samples.tsv")
        influenza(*(pd.read_csv(data / "matrices" / name, sep="\t", index_col=0) for name in names))


if __name__ == "__main__":
    main()
