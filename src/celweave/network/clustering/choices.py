"""The numbers that define the modules, which the report quotes too."""

NEIGHBOURS = 100
MODULE_REACH, SUBMODULE_REACH = 50, 7  # the mutual rank by which a link has faded to 1/e
MODULE_DENSITY = 3  # the least mean weight within a module, over that of the whole graph
SUBMODULE_DENSITY = 0.1  # the least mean weight within a submodule
SMALLEST_SUBMODULE = 4  # genes

FALSE_MEMBERS = 0.03  # the share of unrelated genes that pass; in any one study, under 5%

STANDS_OUT = 2.5  # robust standard deviations
SMALLEST_SUBGROUP = 3  # samples

FOLDS = 3  # parts of the samples, each of which is held out in turn
