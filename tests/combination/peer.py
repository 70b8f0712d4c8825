"""WGCNA's preservation of the female liver's modules in the males, and the same data for ours."""

import pandas as pd

import celweave

STATISTICS = {
    "mean_cor": "meanSignAwareCorDat.pres",
    "mean_adjacency": "meanAdj.pres",
    "variance_explained": "propVarExplained.pres",
    "mean_kme": "meanSignAwareKME.pres",
    "cor_connectivity": "cor.kIM",
    "cor_kme": "cor.kME",
    "cor_cor": "cor.cor",
}


def livers(data):
    female = pd.read_csv(data / "matrices/liver_expression.tsv.gz", sep="\t", index_col=0)
    male = pd.read_csv(data / "tutorial/LiverMale3600.csv.gz", index_col=0).filter(like="F2_")
    return female, male.loc[female.index]


def tree_labels(female):
    nodes = celweave.coexpression(female, method="tree", correlation="pearson").nodes
    return nodes.set_index("gene")["module"].reindex(female.index, fill_value=0).to_numpy()


def r_code(folder, reference, tested, labels, permutations):
    """It prints the seconds that the test took, and leaves its table for `read_answer`."""
    pd.DataFrame(reference).to_csv(folder / "reference.csv")
    pd.DataFrame(tested).to_csv(folder / "tested.csv")
    pd.Series(labels).to_csv(folder / "labels.csv")
    return f"""
        suppressMessages(library(WGCNA))
        read <- function(name) list(data = t(read.csv(name, row.names = 1)))
        sets <- list(a = read("reference.csv"), b = read("tested.csv"))
        labels <- list(a = read.csv("labels.csv")[[2]])
        took <- system.time(found <- modulePreservation(
            sets, labels, networkType = "signed", nPermutations = {permutations}, randomSeed = 1,
            maxGoldModuleSize = 50, savePermutedStatistics = FALSE, verbose = 0)$preservation)
        write.csv(cbind(found$observed[[1]][[2]], found$Z[[1]][[2]][-1]), "answer.csv")
        cat(took[["elapsed"]])
    """


def read_answer(folder):
    """Without the genes in no module, and WGCNA's random one."""
    table = pd.read_csv(folder / "answer.csv", index_col=0).drop([0, 0.1])
    return table.set_axis(table.index.astype(int)).sort_index()
