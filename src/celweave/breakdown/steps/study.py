"""Owen's study and its sequel, also at the run's own sample size."""

from pathlib import Path

from celweave.breakdown.limits import simulate_limits
from celweave.breakdown.study import simulate_estimates, summarize_estimates
from celweave.breakdown.tables import BreakdownTables


def run_study(
    to: Path, samples: int, breakdown: float, repetitions: int, seed: int, threads: int = 1
) -> None:
    result = BreakdownTables()
    result.estimates = simulate_estimates(repetitions, seed, samples, threads)
    result.study = summarize_estimates(result.estimates)
    result.limits = simulate_limits(repetitions, seed, samples, breakdown, threads)
    result.save(to, *BreakdownTables.SIMULATED)
