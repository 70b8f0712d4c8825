"""The tables of docs/combining.md: `preservation`, `changes`, `consensus` and `many`."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import celweave
from benchmarks.harness import (
    CELWEAVE,
    Measurement,
    best_of,
    compare,
    heading,
    measure,
    measure_r,
    real_data,
    row,
    scratch,
    verdict,
)
from benchmarks.jobs import rule_uses
from benchmarks.modules import HUMAN, MOUSE, known_sets, score
from celweave.combination.preservation import preservation
from celweave.combination.tables import Permutations
from celweave.correlation.tables import Measure
from celweave.parallel import available_cores
from tests.combination import peer
from tests.combination.studies import parts_changed, planted, simulate, write_folder

PERMUTATIONS, SPLITS = 30, 20


def preserved(data: Path) -> None:
    female, male = peer.livers(data)
    labels, folder = peer.tree_labels(female), scratch("preservation")
    printed = measure_r(peer.r_code(folder, female, male, labels, PERMUTATIONS), folder, "openblas")
    theirs = peer.read_answer(folder)

    def ours(tested: np.ndarray, count: int, estimator: str = "pearson") -> pd.DataFrame:
        test = Permutations(Measure(estimator, 0.2), count, 1)
        return preservation(female.to_numpy(), tested, [labels], test, available_cores())[0]

    ratios = np.log(theirs["Zsummary.pres"] / ours(male.to_numpy(), 1000)["z_summary"])
    agreement = (
        f"Zsummary differs by {ratios.mean():+.0%} on average and {ratios.std():.0%} a module; "
        f"WGCNA's own error is about {1 / np.sqrt(2 * PERMUTATIONS):.0%}"
    )
    heading("Preservation of the female liver's modules in the males")
    work = f"{labels.max()} modules, {PERMUTATIONS} permutations, Pearson"
    timed = best_of(lambda: ours(male.to_numpy(), PERMUTATIONS), 2)
    compare(work, timed, "WGCNA", Measurement(float(printed.output.split()[-1])), 30, agreement)
    shuffled = np.random.default_rng(1).permuted(male.to_numpy(), axis=1)
    greatest = ours(shuffled, 100, "biweight")["z_summary"].max()
    print(f"\nIn shuffled males, the greatest Zsummary is {greatest:.1f}.")


def changes(data: Path) -> None:
    liver = peer.livers(data)[0].dropna().iloc[:1000]
    values = liver.to_numpy()
    heading("Random halves of 1,000 liver genes", "Tested", "Splits with any change", "p ≤ 0.05")
    found = [parts_changed(values, seed) for seed in range(SPLITS)]
    for level in ("modules", "submodules", "genes"):
        tables = [getattr(one, level) for one in found]
        alarms = sum(table["q"].min() <= 0.05 for table in tables)
        small = np.mean([(table["p"] <= 0.05).mean() for table in tables])
        row(level, f"{alarms} of {SPLITS}", f"{small:.1%}")

    heading("One module's genes shuffled in one half", "Trials", "Genes found", "Others called")
    labels, rng, trials = peer.tree_labels(liver), np.random.default_rng(1), []
    for module in range(1, labels.max() + 1):
        broken, order = labels == module, rng.permutation(values.shape[1])
        changed, half = values[:, order], values.shape[1] // 2
        changed[broken, half:] = rng.permuted(changed[broken, half:], axis=1)
        genes = parts_changed(changed, module, order=np.arange(len(order))).genes
        called = np.isin(np.arange(len(values)), genes.index[genes["q"] <= 0.05])
        trials.append([called[broken].mean(), (called & ~broken).sum() / max(called.sum(), 1)])
    found_share, false_share = np.mean(trials, axis=0)
    row(len(trials), f"{found_share:.0%}", f"{false_share:.1%} of the calls")


def consensus(data: Path) -> None:
    folder, symbols = scratch("consensus"), data / "annotation"
    peer.livers(data)[1].to_csv(folder / "male.csv")
    liver = {"annotation": symbols / "liver.tsv.gz"}
    groups = {
        "livers": {
            "female": (data / "matrices/liver_expression.tsv.gz", liver),
            "male": (folder / "male.csv", liver),
        },
        "tumours": {
            "golub": (
                data / "matrices/golub_expression.tsv.gz",
                {"annotation": symbols / "hu6800.tsv.gz"},
            ),
            "armstrong": (data / "known_sets/armstrong.tsv.gz", {}),
            "gbm": (data / "known_sets/gbm.tsv.gz", {}),
        },
    }
    heading("Known gene sets recovered among the shared genes", "Modules of", "Genes", "Score")
    for (group, studies), sets in zip(groups.items(), (MOUSE, HUMAN), strict=True):
        nodes = {}
        for name, (source, settings) in studies.items():
            own = celweave.run(source, folder / name, until="network", **settings).network.nodes
            nodes[name] = own.assign(gene=own["symbol"].where(own["symbol"] != "", own["gene"]))
        result = celweave.combine([folder / n for n in studies], folder / group, until="network")
        nodes[f"consensus of the {group}"] = result.network.nodes
        shared = pd.Index(result.network.nodes["gene"])
        known = known_sets([data / f"gene_sets/{name}.gmt.gz" for name in sets], shared)
        for name, table in nodes.items():
            row(name, f"{len(shared):,}", f"{score(known, table, shared):.1f}")


def many(counts: list[int], genes: int = 15_000, samples: int = 40) -> None:
    folder, labels = scratch("many-studies"), planted(genes, 60)
    title = f"Simulated studies of {genes:,} genes and {samples} samples"
    heading(title, "Studies", "All jobs", "Consensus job", "Greatest job", "Goal")
    for count in counts:
        studies = [folder / f"study{number}" for number in range(count)]
        for seed, study in enumerate(studies, 1):
            if not study.exists():
                write_folder(study, simulate(labels, samples, seed), labels)
        out = folder / f"out{count}"
        measure([CELWEAVE, "combine", *studies, "--out", out])  # the logs outlast a resumed run
        rules = rule_uses(out)
        own, peak = rules["consensus"], max(use.peak_mb for use in rules.values())
        cost = f"{own.cpu_seconds:.0f} CPU s, {own.peak_mb:,.0f} MB"
        whole = f"{sum(use.cpu_seconds for use in rules.values()):.0f} CPU s"
        row(count, whole, cost, f"{peak:,.0f} MB", verdict("2 GB", peak <= 2000))


def main() -> None:
    on_real_data = {"preservation": preserved, "changes": changes, "consensus": consensus}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*on_real_data, "many"])
    parser.add_argument("--studies", type=int, nargs="+", default=[50])
    options, data = parser.parse_args(), real_data()
    for name in options.tables:
        if name == "many":
            many(options.studies)
        elif data:
            on_real_data[name](data)
        else:
            print(f"The {name} table needs CELWEAVE_TEST_DATA.")


if __name__ == "__main__":
    main()
