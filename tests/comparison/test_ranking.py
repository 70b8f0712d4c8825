"""The summary, on made-up methods whose merits are known."""

import numpy as np
import pandas as pd
import pytest

from celweave.comparison.measure import measure_expression
from celweave.comparison.report.findings import findings
from celweave.comparison.setup import Setup
from celweave.comparison.slopes import log_doses
from celweave.comparison.spike_in import spike_in_slopes
from celweave.comparison.summary import NOISE_MARGIN, summary_table

GROUPS = [[0, 1, 2], [3, 4, 5]]
SPIKES = {"p0": [1, 1, 1, 8, 8, 8], "p1": [8, 8, 8, 1, 1, 1]}
SHIFTS = np.array([0.4, -0.3, 0, 0.2, -0.5, 0.2])
NO_OMISSIONS = pd.DataFrame(columns=["analysis", "reason"])

rng = np.random.default_rng(0)
LEVEL = 3 + rng.gamma(2, 1.5, (2000, 1))
CLEAN = LEVEL + np.repeat(rng.normal(0, 0.4, (2000, 2)), 3, axis=1)
CLEAN[:2] = 6 + np.log2(list(SPIKES.values()))
CLEAN[2:] += rng.normal(0, 0.1, (1998, 6))
SLOPPY = CLEAN + 0.15 * SHIFTS  # leaves part of each array's shift
MEANS = SLOPPY.mean(axis=1, keepdims=True)
SQUEEZED = {
    "whole scale": 0.5 * SLOPPY + 3,
    "towards each mean": MEANS + 0.3 * (SLOPPY - MEANS),
    "faint probesets only": np.log2(np.exp2(SLOPPY) + 100),
    "all arrays equal": MEANS + 0 * SLOPPY,
    "all arrays equal but for jitter": MEANS + rng.normal(0, 0.01, SLOPPY.shape),
}


def rank(versions, groups=GROUPS, spikes=None):
    spikes = spikes or {}
    setup = Setup(groups, [list(range(6))], spikes, [], [], 100, 1)
    names = [f"p{i}" for i in range(len(CLEAN))]
    versions = {"none": CLEAN + SHIFTS} | versions
    measured = {name: measure_expression([v], names, setup) for name, v in versions.items()}
    slopes = spike_in_slopes(list(spikes), log_doses(list(spikes.values())), measured)
    return summary_table(measured, slopes).set_index("method", drop=False)


def test_scores_of_a_perfect_method():
    good = rank({"good": CLEAN}, spikes=SPIKES).loc["good"]
    # The median of a standard deviation on 4 degrees of freedom is 0.916 of the true one.
    assert (good.noise, good.replicate_sd) == pytest.approx((0.0916, 0.0916), rel=0.03)
    assert (good.signal_kept, good.spike_slope, good.bias) == pytest.approx((1, 1, 0), abs=1e-6)
    assert good.pct_lower_var_than_unnormalized > 99
    assert good.ma_distance_replicates < 0.01
    assert good.verdict.startswith("Least noise")


@pytest.mark.parametrize("how", SQUEEZED)
@pytest.mark.parametrize("groups", [GROUPS, GROUPS[:1]], ids=["two groups", "one group"])
def test_squeezing_the_signal_wins_nothing(how, groups):
    table = rank({"squeezed": SQUEEZED[how], "sloppy": SLOPPY, "good": CLEAN}, groups)
    assert table.replicate_sd.idxmin() == "squeezed"  # what a plain comparison would crown
    assert table.rank_variance["good"] == table.rank_pairwise["good"] == 1
    # A bent scale keeps a large difference a little better than a small one: a draw at best.
    assert table.noise["squeezed"] > (1 - NOISE_MARGIN) * table.noise["sloppy"]
    assert "shrinks differences" in table.verdict["squeezed"]


def test_added_noise_is_not_taken_for_signal():
    noisy = CLEAN + np.random.default_rng(1).normal(0, 0.3, CLEAN.shape)
    assert rank({"noisy": noisy}).signal_kept["noisy"] == pytest.approx(1, abs=0.04)


def test_removing_artefacts_is_not_taken_for_squeezing():
    rng = np.random.default_rng(2)
    same_rna = LEVEL + rng.normal(0, 0.1, CLEAN.shape)
    artefacts = rng.normal(0, 0.07, CLEAN.shape)
    table = rank({"none": same_rna + artefacts + SHIFTS, "good": same_rna})
    assert table.signal_kept["good"] == pytest.approx(1, abs=0.04)


def test_spikes_rank_a_squeezing_method_last_on_bias():
    table = rank({"squeezed": 0.5 * CLEAN, "good": CLEAN}, spikes=SPIKES)
    assert table.bias["squeezed"] == pytest.approx(0.5)
    assert table.rank_bias["squeezed"] == 3
    assert "shrinks differences by 50%" in table.verdict["squeezed"]


def test_without_replicates_or_spikes_only_pairs_are_ranked():
    table = rank({"squeezed": SQUEEZED["towards each mean"], "good": CLEAN}, groups=[])
    assert table.rank_variance.isna().all()
    assert table.rank_bias.isna().all()
    assert table.method.tolist() == ["good", "squeezed", "none"]
    said = findings(table.reset_index(drop=True), "good", NO_OMISSIONS)
    assert said[0].text.startswith("Without replicates")


def test_a_poor_choice_of_method_earns_a_warning():
    table = rank({"sloppy": SLOPPY, "good": CLEAN}).reset_index(drop=True)
    assert not any(finding.warning for finding in findings(table, "good", NO_OMISSIONS))
    (warning,) = [finding for finding in findings(table, "sloppy", NO_OMISSIONS) if finding.warning]
    assert "normalization.primary: good" in warning.text
    assert warning.decision == "Switch to good normalization"


@pytest.mark.parametrize("groups", [GROUPS, []])
def test_exactly_one_method_is_chosen(groups):
    table = rank({"good": CLEAN, "squeezed": 0.6 * CLEAN}, groups=groups).reset_index(drop=True)
    for primary, decision in {"good": "Keep good", "squeezed": "Switch to good"}.items():
        said = findings(table, primary, NO_OMISSIONS)
        assert [f.decision for f in said if f.decision] == [f"{decision} normalization"]


def test_a_squeezing_method_is_never_called_sound():
    table = rank({"good": CLEAN, "squeezed": 0.6 * CLEAN}).reset_index(drop=True)
    said = findings(table, "squeezed", NO_OMISSIONS)
    assert "sound" not in said[0].text
    assert said[1].warning
    assert "by 40%" in said[1].text


@pytest.mark.parametrize(("groups", "alike"), [(GROUPS, "replicates"), ([], "arrays")])
def test_squeezing_is_told_in_replicates_only_if_there_are_some(groups, alike):
    table = rank({"squeezed": SQUEEZED["towards each mean"], "good": CLEAN}, groups=groups)
    said = findings(table.assign(signal_kept=0.5).reset_index(drop=True), "good", NO_OMISSIONS)
    assert any(f"Its {alike} look closer" in finding.text for finding in said)
