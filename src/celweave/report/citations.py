"""The papers that a Methods paragraph cites, each written once so that none is listed twice."""

ANDERS_2010 = (
    "Anders S, Huber W (2010). Differential expression analysis for sequence count data. "
    "Genome Biology 11:R106."
)
ASHBURNER_2000 = (
    "Ashburner M, Ball CA, Blake JA, et al. (2000). Gene Ontology: tool for the unification of "
    "biology. Nature Genetics 25:25–29."
)
BALLOUZ_2017 = (
    "Ballouz S, Weber M, Pavlidis P, Gillis J (2017). EGAD: ultra-fast functional analysis of gene "
    "networks. Bioinformatics 33:612–614."
)
BENJAMINI_1995 = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289–300."
)
BOLSTAD_2003 = (
    "Bolstad BM, Irizarry RA, Åstrand M, Speed TP (2003). A comparison of normalization methods "
    "for high density oligonucleotide array data based on variance and bias. "
    "Bioinformatics 19:185–193."
)
BOLSTAD_2005 = (
    "Bolstad BM, Collin F, Brettschneider J, Simpson K, Cope L, Irizarry RA, Speed TP (2005). "
    "Quality assessment of Affymetrix GeneChip data. In: Bioinformatics and Computational Biology "
    "Solutions Using R and Bioconductor. Springer, New York."
)
HARDIN_2007 = (
    "Hardin J, Mitani A, Hicks L, VanKoten B (2007). A robust measure of correlation between two "
    "genes on a microarray. BMC Bioinformatics 8:220."
)
IRIZARRY_2003 = (
    "Irizarry RA, Hobbs B, Collin F, Beazer-Barclay YD, Antonellis KJ, Scherf U, Speed TP (2003). "
    "Exploration, normalization, and summaries of high density oligonucleotide array probe level "
    "data. Biostatistics 4:249–264."
)
JOHNSON_2007 = (
    "Johnson WE, Li C, Rabinovic A (2007). Adjusting batch effects in microarray expression data "
    "using empirical Bayes methods. Biostatistics 8:118–127."
)
LANGFELDER_2008 = (
    "Langfelder P, Horvath S (2008). WGCNA: an R package for weighted correlation network "
    "analysis. BMC Bioinformatics 9:559."
)
LANGFELDER_2008_TREE_CUT = (
    "Langfelder P, Zhang B, Horvath S (2008). Defining clusters from a hierarchical cluster tree: "
    "the Dynamic Tree Cut package for R. Bioinformatics 24:719–720."
)
MOELDER_2021 = (
    "Mölder F, Jablonski KP, Letcher B, et al. (2021). Sustainable data analysis with Snakemake. "
    "F1000Research 10:33."
)
OWEN_2010 = "Owen M (2010). Tukey's Biweight Correlation and the Breakdown. Thesis."
SMYTH_2004 = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential "
    "expression in microarray experiments. Statistical Applications in Genetics and Molecular "
    "Biology 3:3."
)
TRAAG_2019 = (
    "Traag VA, Waltman L, van Eck NJ (2019). From Louvain to Leiden: guaranteeing well-connected "
    "communities. Scientific Reports 9:5233."
)
