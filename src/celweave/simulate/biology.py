"""The true abundance of every transcript in every sample of a simulated study."""

from dataclasses import dataclass

import numpy as np

from celweave.simulate.designs import CONCENTRATIONS, StudyDesign
from celweave.simulate.network import assign_modules, follow_activities

ABSENT = -4.0  # log2 abundance far below what any probe detects
ONE_PICOMOLAR = 5.5
N_MODULES = 8


@dataclass(frozen=True)
class Biology:
    expression: np.ndarray  # log2, probesets x arrays
    modules: np.ndarray
    differing: np.ndarray  # probesets that differ between the sources, apart from any module
    outliers: np.ndarray  # rows of probeset, array
    trait: np.ndarray


def simulate_biology(design: StudyDesign, kinds: np.ndarray, rng: np.random.Generator) -> Biology:
    n_arrays, n_sources = design.mixture.shape
    genes = np.flatnonzero(kinds == "gene")
    expressed = np.sort(rng.permutation(genes)[int(design.silent_share * len(genes)) :])
    level = np.full(len(kinds), ABSENT)
    level[expressed] = 3.5 + rng.gamma(5, 0.8, len(expressed))
    level[kinds == "control"] = 12

    modules = np.zeros(len(kinds), int)
    if design.individual_sd:
        modules[expressed] = assign_modules(len(expressed), N_MODULES, 0.65, rng)
    free = expressed[modules[expressed] == 0]
    differing = rng.permutation(free)[: round(design.differing_share * len(genes))]
    sources = np.repeat(level[:, None], n_sources, axis=1)
    sources[differing] += rng.normal(0, 1, (len(differing), n_sources))
    expression = np.exp2(sources) @ design.mixture.T  # RNA mixes on the linear scale
    np.log2(expression, out=expression)

    activities = _activities(design, rng)
    if design.individual_sd:
        variation = follow_activities(modules[expressed], activities, rng)
        sd = design.individual_sd * rng.lognormal(0, 0.2, len(expressed))
        variation *= np.where(modules[expressed] > 0, sd, sd / 2)[:, None]
        expression[expressed] += variation

    outliers = _outliers(free, n_arrays, rng) if design.outliers else np.empty((0, 2), int)
    expression[outliers[:, 0], outliers[:, 1]] += rng.uniform(3, 5, len(outliers))

    spikes = np.flatnonzero(kinds == "spike")
    picomolar = (
        CONCENTRATIONS[1 : 1 + len(spikes), None] if design.spikes is None else design.spikes
    )
    expression[spikes] = np.log2(picomolar * 2**ONE_PICOMOLAR + 2**ABSENT)

    trait = 25 + 3 * (0.85 * activities[0] + 0.5 * rng.standard_normal(n_arrays))
    is_differing = np.isin(np.arange(len(kinds)), differing) & (n_sources > 1)
    return Biology(expression, modules, is_differing, outliers, trait.round(1))


def _activities(design: StudyDesign, rng: np.random.Generator) -> np.ndarray:
    """Modules x arrays. Neighbouring modules share a little, as pathways do."""
    own = rng.standard_normal((N_MODULES, len(design.mixture)))
    activities = 0.95 * own + 0.3 * np.roll(own, 1, axis=0)
    for module, response in enumerate(design.responses, 1):
        activities[module] = 0.55 * activities[module] + design.mixture @ response
    return activities


def _outliers(free: np.ndarray, n_arrays: int, rng: np.random.Generator) -> np.ndarray:
    """Unrelated genes that soar together in one of two samples, which fools Pearson's r."""
    genes = np.sort(rng.permutation(free)[: min(30, len(free) // 10)])
    return np.column_stack([genes, rng.choice(rng.permutation(n_arrays)[:2], len(genes))])
