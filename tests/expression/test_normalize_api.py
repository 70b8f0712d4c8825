import numpy as np
import pandas as pd
import pytest

from celweave import InputError, normalize


@pytest.fixture
def frame(recorded):
    x = recorded("simulated_intensities")
    index = pd.Index([f"set{i // 10}" for i in range(len(x))], name="probeset")
    return pd.DataFrame(x, index, list("abcd"))


def test_a_frame_keeps_its_labels_and_is_not_changed(frame):
    before = frame.copy()
    expected = pd.DataFrame(normalize(frame.to_numpy()), frame.index, frame.columns)
    pd.testing.assert_frame_equal(normalize(frame), expected)
    pd.testing.assert_frame_equal(frame, before)


def test_other_forms_of_the_same_numbers(frame):
    x = frame.to_numpy(copy=True)
    for form in x.tolist(), x.astype(int), x.astype(np.float32), np.asfortranarray(x):
        np.testing.assert_array_equal(normalize(form), normalize(x))
    x[3, 1] = np.nan
    nullable, masked = pd.DataFrame(x).astype("Int64"), np.ma.masked_equal(np.nan_to_num(x), 0)
    np.testing.assert_array_equal(normalize(nullable), normalize(x))
    np.testing.assert_array_equal(normalize(masked), normalize(x))


def test_rows_and_columns_by_label_position_or_mask(frame):
    expected = normalize(frame.to_numpy(), "scaling", baseline=3, scaling_probes=range(10, 30))
    for rows in ["set1", "set2"], {"set2", "set1"}, frame.index.isin(["set1", "set2"]):
        found = normalize(frame, "scaling", baseline="d", scaling_probes=rows)
        np.testing.assert_array_equal(found, expected)
    numbered = pd.DataFrame(frame.to_numpy(), np.arange(len(frame)) + 1, [1, 2, 3, 4])
    found = normalize(numbered, "scaling", baseline=4, scaling_probes=range(11, 31))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("within", [[1, 2, 2, 1], pd.Series({"b": 2, "c": 2, "a": 1, "d": 1})])
def test_within(frame, within):
    found = normalize(frame, within=within)
    for columns in ["a", "d"], ["b", "c"]:
        pd.testing.assert_frame_equal(found[columns], normalize(frame[columns]))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"method": "quantiles"}, "Did you mean 'quantile'"),
        (None, {"baseline": "probewise_means"}, "Did you mean 'probewise_mean'"),
        (None, {"baseline": 4}, "no column 4"),
        (None, {"subset": [0, 10**6]}, "no row 1000000"),
        (None, {"subset": ["set1", "other"]}, "no row other"),
        (None, {"subset": [True]}, "mask has 1 values"),
        (None, {"scaling_probes": []}, "no row is chosen"),
        (None, {"within": [1, 2]}, "one label for each column"),
        (None, {"within": pd.Series([1, 1, 2, 2], list("abcx"))}, "no label for column d"),
        (None, {"within": [1, 1, 2, 2], "baseline": "a"}, "every batch"),
        (lambda f: f["a"], {}, "the shape is"),
        (lambda f: f[:0], {}, "the shape is"),
        (lambda f: [[1, 2], [3]], {}, "not a matrix"),
        (lambda f: "intensities.tsv", {}, "not a matrix"),
        (lambda f: f.reset_index(), {}, "column probeset is not numeric"),
        (lambda f: f.assign(b=np.nan), {}, "column b has no values"),
        (lambda f: f.replace(f["c"].max(), np.inf), {}, "column c has infinite"),
        (lambda f: f.assign(d=f["d"] - 200), {"method": "contrast"}, "column d has values of zero"),
        (lambda f: -f, {"method": "scaling"}, "trimmed mean is not positive"),
        (lambda f: f.where(f > f.quantile(0.9)), {"method": "nonlinear"}, "a value in every array"),
    ],
)
def test_bad_input_is_explained(frame, change, options, message):
    with pytest.raises(InputError, match=message):
        normalize(change(frame) if change else frame, **options)
