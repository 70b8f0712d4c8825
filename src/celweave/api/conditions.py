"""`network.compare_by` in memory: the stage's steps, one after another."""

from itertools import combinations

import numpy as np

from celweave.combination.edges import study_null
from celweave.combination.result import Combined
from celweave.combination.steps.changes import add_changes
from celweave.combination.steps.conditions import condition, with_modules
from celweave.combination.steps.consensus import add_consensus
from celweave.combination.steps.preservation import both_ways, joined
from celweave.combination.steps.studies import Studies
from celweave.combination.tables import Permutations
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.tables import Measure
from celweave.design.roles import StudyDesign
from celweave.network.tables import NetworkTables
from celweave.settings.run import Settings
from celweave.store.gene_sets import GeneSets
from celweave.study.members import Member


def compare_conditions(
    network: NetworkTables,
    unadjusted: np.ndarray,
    members: list[Member],
    design: StudyDesign,
    gene_sets: GeneSets | None,
    config: Settings,
    threads: int,
) -> Combined:
    options, seed, result = config.network, config.seed, Combined()
    levels = [condition(network, unadjusted, member, design) for member in members]
    levels = [with_modules(level, options, threads) for level in levels]
    studies = Studies(members, levels.__getitem__)
    measure = options.correlation, options.breakdown
    nulls = (study_null(level, Estimator(*measure), seed, threads) for level in levels)
    result.network.settings, share = options, config.combine.gene_share
    add_consensus(result, result.network, studies, nulls, gene_sets, options, share, seed, threads)

    in_pairs = len(levels) <= config.combine.all_pairs_up_to
    pairs = combinations(levels, 2) if in_pairs else ((level, result.pooled) for level in levels)
    test = Permutations(Measure(*measure), config.combine.permutations, seed)
    result.held |= joined(both_ways(*pair, test, threads) for pair in pairs).held
    add_changes(result, studies, in_pairs, options.fdr, seed, threads)
    return result
