"""The numbers that define the comparisons, which the report quotes too."""

# Studies must share so many genes, or half of those of a small panel, and never under the least.
SHARED_GENES, LEAST_SHARED_GENES = 200, 30
ID_GAIN = 1.1  # IDs are preferred where they match so many times the genes that symbols do
LEAST_MATCHED = 0.75  # of the smallest study's genes; a greater loss is warned of
FEWEST_GENES = 4  # of a module that can be tested
MOST_GENES = 1000  # a larger module is tested on a random choice of them
WEAK, STRONG = 2, 10  # Zsummary, as Langfelder et al. read it

SUPPORT = 0.05  # the p-value at which a study supports an edge
POOLED_SAMPLES = 800  # the most on which the consensus's members are tested
SAMPLES_OF_OTHERS = 300  # the most that stand for the other studies in one comparison
RELABELLINGS = 1000  # of the samples, in the tests of change
