"""The tables of docs/modules.md, on real data. Nothing here is timed.

How much known biology the default modules recover, how many shuffled genes get a module, whether
Golub's T-ALL samples get one, and whether stability in female mice predicts the males.
"""

import argparse
import gzip
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, stats

import celweave
from benchmarks.harness import heading, real_data, row, verdict
from celweave.network.labels import members_of

HUMAN, MOUSE, YEAST = ([f"{o}_go_bp", f"{o}_go_cc"] for o in ("human", "mouse", "yeast_orf"))
# Each study's gene sets, and the scores of WGCNA, WGCNA set for fine modules, and ICA. Those were
# measured once; docs/modules.md has their settings.
STUDIES = {
    "ecoli": (["ecoli_regulons"], 6.3, 13.6, 24.9),
    "liver": (MOUSE, 12.1, 17.9, 18.8),
    "gbm": (HUMAN, 20.9, 25.4, 28.9),
    "armstrong": (HUMAN, 14.9, 17.3, 10.8),
    "gasch": (YEAST, 3.5, 15.4, 22.2),
}
SHUFFLED_SHARE = 0.25


def read_matrix(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", index_col=0)


def incidence(sets: Iterable[Iterable[str]], genes: pd.Index) -> sparse.csr_array:
    return sparse.csr_array(np.array([genes.isin(members) for members in sets]), dtype=np.int32)


def known_sets(paths: Iterable[Path], genes: pd.Index) -> sparse.csr_array:
    """Those with 5 to 300 of the genes, less near-copies (Jaccard 0.7) of a larger one."""
    universe = frozenset(genes)
    lines = [line for p in paths for line in gzip.decompress(p.read_bytes()).decode().splitlines()]
    sets = {universe.intersection(line.split("\t")[2:]) for line in lines}
    sized = sorted((s for s in sets if 5 <= len(s) <= 300), key=lambda s: (-len(s), sorted(s)))
    known = incidence(sized, genes)
    shared = (known @ known.T).toarray()
    alike = shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared) >= 0.7
    kept: list[int] = []
    for index, others in enumerate(alike):
        if not others[kept].any():
            kept.append(index)
    return known[kept]


def score(known: sparse.csr_array, nodes: pd.DataFrame, genes: pd.Index) -> float:
    """Each known set earns its best Jaccard index with a module in which it is enriched."""
    levels = [nodes[nodes[level] > 0].groupby(level)["gene"] for level in ("module", "submodule")]
    modules = {frozenset(members) for level in levels for _, members in level}
    annotated = known.sum(axis=0) > 0
    known, found = known[:, annotated], incidence(modules, genes)[:, annotated]
    overlap, total = (known @ found.T).tocoo(), annotated.sum()
    both, in_set = overlap.data, known.sum(axis=1)[overlap.row]
    in_module = found.sum(axis=1)[overlap.col]
    hit = (both >= 3) & (both * total > 2 * in_set * in_module)
    p = stats.hypergeom.sf(both[hit] - 1, total, in_set[hit], in_module[hit])
    hit[hit] = p < 0.05 / (known.shape[0] * len(modules))
    best = np.zeros(known.shape[0])
    np.maximum.at(best, overlap.row[hit], (both / (in_set + in_module - both))[hit])
    return float(best.sum())


def known_biology(data: Path) -> None:
    columns = ["WGCNA", "WGCNA, fine", "ICA", "celweave", "on Pearson", "Modules", "Submodules"]
    heading("Known gene sets recovered, with default settings", "Study", "Size", *columns)
    ratios, above_wgcna = [], True
    for name, (sets, *peers) in STUDIES.items():
        path = data / f"known_sets/{name}.tsv.gz"
        matrix = read_matrix(path)
        known = known_sets([data / f"gene_sets/{s}.gmt.gz" for s in sets], matrix.index)
        network = celweave.coexpression(path)
        ours = score(known, network.nodes, matrix.index)
        on_pearson = celweave.coexpression(path, correlation="pearson").nodes
        scores = [ours, score(known, on_pearson, matrix.index)]
        ratios.append(np.array(scores) / max(peers))
        above_wgcna &= ours > peers[0]
        size, counts = "{:,} × {}".format(*matrix.shape), (network.modules, network.submodules)
        row(name, size, *(f"{s:.1f}" for s in [*peers, *scores]), *map(len, counts))
    means = stats.gmean(ratios)
    row("Geometric mean over the best peer", *[""] * 4, *(f"{mean:.2f}" for mean in means), "", "")
    print(f"\n{verdict('1.5 times', means[0] >= 1.5)}. {verdict('Above WGCNA', above_wgcna)}.")


def shuffled_genes(data: Path) -> None:
    heading("Genes that get a module", "Study", "Shuffled, added", "Real")
    for name in STUDIES:
        real, rng = read_matrix(data / f"known_sets/{name}.tsv.gz"), np.random.default_rng(1)
        drawn = real.sample(frac=SHUFFLED_SHARE, random_state=rng)
        added = pd.DataFrame(rng.permuted(drawn, axis=1), "shuffled " + drawn.index, real.columns)
        nodes = celweave.coexpression(pd.concat([real, added])).nodes
        has_module, shuffled = nodes["module"] > 0, nodes["gene"].isin(added.index)
        share = has_module[shuffled].mean()
        row(name, verdict(f"{share:.1%}; 5%", share <= 0.05), f"{has_module[~shuffled].mean():.0%}")


def subtype(data: Path) -> None:
    matrix, sheet = (
        data / f"matrices/golub_{part}" for part in ("expression.tsv.gz", "samples.tsv")
    )
    network = celweave.coexpression(matrix, sheet)
    is_t_all = np.array(network.design.categorical["T.B.cell"]) == "T-cell"
    r = network.eigengenes.drop(columns="sample").corrwith(pd.Series(is_t_all)).to_numpy()
    best = network.modules.iloc[r.argmax()]
    heading("Golub's T-ALL, 9 of 72 samples", "Module", "Genes", "Kind", "Levels", "Correlation")
    goal = verdict(f"{r.max():.2f}; 0.8", r.max() >= 0.8)
    row(*best[["module", "genes", "kind", "subgroup_levels"]], goal)


def stability(data: Path) -> None:
    females = celweave.coexpression(data / "matrices/liver_expression.tsv.gz")
    table = pd.read_csv(data / "tutorial/LiverMale3600.csv.gz", index_col=0).filter(like="F2_")
    table = table.loc[females.nodes["gene"]]
    males, r = celweave.coexpression(table).nodes.set_index("gene"), table.T.corr().to_numpy()
    heading(
        "Stability in female liver against the males (Spearman's correlation over the sets)",
        *("Level", "Sets", "With the mean correlation", "With the best overlap (Jaccard)"),
    )
    for level, sets in [("module", females.modules), ("submodule", females.submodules)]:
        theirs = males[level].reindex(table.index, fill_value=0).to_numpy()
        sizes, tightness, overlap = np.bincount(theirs), [], []
        for genes in members_of(females.nodes[level].to_numpy()):
            tightness.append(np.nanmean(r[np.ix_(genes, genes)][np.triu_indices(len(genes), 1)]))
            both = np.bincount(theirs[genes], minlength=len(sizes))
            overlap.append((both / (sizes + len(genes) - both))[1:].max())
        rho = [stats.spearmanr(sets["stability"], held).statistic for held in (tightness, overlap)]
        row(level, len(sets), *(f"{value:.2f}" for value in rho))


def main() -> None:
    parts = {part.__name__: part for part in (known_biology, shuffled_genes, subtype, stability)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    wanted = parser.parse_known_args()[0].only
    if not (data := real_data()):
        print("The modules are judged on real data: set CELWEAVE_TEST_DATA.")
        return
    for name in wanted:
        parts[name](data)


if __name__ == "__main__":
    main()
