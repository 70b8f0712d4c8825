"""What goes onto each array of a simulated study, and what its sample sheet says."""

from dataclasses import dataclass, field

import numpy as np

# Picomolar, as in Bolstad's spike-in series.
CONCENTRATIONS = np.array([0, 0.5, 0.75, 1, 1.5, 2, 3, 5, 12.5, 25, 50, 75, 100, 150])
USUAL_AMOUNT = 10.0  # micrograms of RNA


@dataclass(frozen=True)
class StudyDesign:
    columns: dict[str, list]  # of the sample sheet
    mixture: np.ndarray  # arrays x RNA sources, each row summing to 1
    amount: np.ndarray
    spikes: np.ndarray | None = None  # spikes x arrays; None if no concentration varies
    silent_share: float = 0.25  # of the genes
    differing_share: float = 0.0  # between the sources
    individual_sd: float = 0.0  # log2; 0 for technical replicates
    # Modules x sources: how far each source moves the activity of the second module onwards.
    responses: np.ndarray = field(default_factory=lambda: np.zeros((0, 1)))
    trait: str | None = None  # a column to add, which follows the first module
    outliers: bool = False
    faults: dict[int, str] = field(default_factory=dict)


def example(n_arrays: int | None, n_spikes: int) -> StudyDesign:
    """Three treatments at three amounts of RNA, with a Latin square of spikes over the groups."""
    n = n_arrays or 36
    group = _blocks(n, min(9, max(2, n // 3)))
    source, level = group % 3, group // 3
    treatment = np.array(["control", "drug_a", "drug_b"])[source]
    amount = np.array([10.0, 8.0, 12.5])[level]
    square = 3 * group + 5 * np.arange(n_spikes)[:, None]
    return StudyDesign(
        columns={
            "group": [f"{name}_{ug:g}ug" for name, ug in zip(treatment, amount, strict=True)],
            "treatment": treatment.tolist(),
            "amount": amount.tolist(),
        },
        mixture=np.eye(3)[source],
        amount=amount,
        spikes=CONCENTRATIONS[square % len(CONCENTRATIONS)],
        # Silent genes would form a module of their own, which follows each array's brightness.
        silent_share=0.01,
        individual_sd=0.5,
        responses=np.array([[-0.6, 1.2, -0.6], [1.0, 0.0, -1.0]]),
        trait="weight",
        outliers=True,
        faults={n // 2: "scratch"} if n_arrays is None else {},
    )


def plain(n_arrays: int | None, n_spikes: int) -> StudyDesign:
    """Two groups of biological replicates; four from 24 arrays."""
    n = n_arrays or 12
    n_groups = 2 if n < 24 else 4
    group = _blocks(n, n_groups)
    return StudyDesign(
        columns={"group": ["ABCD"[i] for i in group]},
        mixture=np.eye(n_groups)[group],
        amount=np.full(n, USUAL_AMOUNT),
        differing_share=0.2,
        individual_sd=0.3,
    )


def dilution(n_arrays: int | None, n_spikes: int) -> StudyDesign:
    """Two tissues at six amounts and three mixtures of them, each on five arrays."""
    amounts = (20, 10, 7.5, 5, 2.5, 1.25)
    groups = [("liver", 1.0, ug) for ug in amounts] + [("cns", 0.0, ug) for ug in amounts]
    groups += [(f"mix{percent}", percent / 100, USUAL_AMOUNT) for percent in (75, 50, 25)]
    rows = [group for group in groups for _ in range(5)]
    return StudyDesign(
        columns={
            "group": [f"{tissue}_{ug:g}" for tissue, _, ug in rows],
            "tissue": [tissue for tissue, _, _ in rows],
            "amount": [ug for _, _, ug in rows],
        },
        mixture=np.array([(liver, 1 - liver) for _, liver, _ in rows]),
        amount=np.array([ug for _, _, ug in rows]),
        differing_share=0.5,
    )


def spike_in(n_arrays: int | None, n_spikes: int) -> StudyDesign:
    """One RNA on 27 arrays, all spikes at one concentration: none once, the others twice."""
    series = np.repeat(CONCENTRATIONS, 2)[1:]
    return _one_rna(["series"] * len(series), np.tile(series, (n_spikes, 1)))


def triplicates(n_arrays: int | None, n_spikes: int) -> StudyDesign:
    """Two triplicates; about half of the spikes are high in one and low in the other."""
    steps = np.arange(n_spikes)[:, None] + np.repeat([0, 6], 3)
    return _one_rna(list("AAABBB"), CONCENTRATIONS[1 + steps % 12])


DESIGNS = {design.__name__: design for design in (example, plain, dilution, spike_in, triplicates)}


def _one_rna(groups: list[str], spikes: np.ndarray) -> StudyDesign:
    n = len(groups)
    return StudyDesign({"group": groups}, np.ones((n, 1)), np.full(n, USUAL_AMOUNT), spikes)


def _blocks(n: int, n_groups: int) -> np.ndarray:
    return np.arange(n) * n_groups // n
