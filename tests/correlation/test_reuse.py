"""New names repeat no correlation; new values do."""

import pytest

from celweave.correlation.steps import correlate as steps
from celweave.correlation.tables import CorrelationTables, Measure
from celweave.store.expression import write_expression
from tests.correlation.plain import messy

MEASURE = Measure("biweight", 0.2)
GENES = [f"g{i}" for i in range(600)]


def run(folder, values, name, earlier=(), shares=0, earlier_at_last=None):
    (folder / "network").mkdir(parents=True)
    chosen, info = folder / "genes.h5", folder / "genes.tsv"
    write_expression(chosen, GENES, [f"{name}{i}" for i in range(12)], [values])
    info.write_text("gene\tsymbol\n" + "".join(f"{gene}\t{name}{gene}\n" for gene in GENES))
    parts = [folder / f"{share}.h5" for share in range(shares)]
    for share, part in enumerate(parts):
        steps.correlate_share(chosen, part, MEASURE, share, shares, earlier)
    earlier = earlier if earlier_at_last is None else earlier_at_last
    steps.correlate(chosen, info, folder, MEASURE, parts=parts, earlier=earlier)
    result = CorrelationTables(folder)
    return result.stored.values[:, :].tobytes(), result.unusual_pairs.to_csv(), result.summary


@pytest.mark.parametrize("shares", [0, 2])
def test_reuse_gives_what_computing_gives(tmp_path, monkeypatch, shares):
    values = messy(len(GENES), 12)
    values[550] = 2 * values[3]
    run(tmp_path / "old", values, "a")
    computed, earlier = run(tmp_path / "fresh", values, "b"), [tmp_path / "old"]
    assert "bg550" in computed[1]
    assert run(tmp_path / "vanished", values, "b", earlier, shares, []) == computed

    monkeypatch.setattr(steps, "Correlator", None)
    assert run(tmp_path / "reused", values, "b", earlier, shares) == computed
    with pytest.raises(TypeError, match="not callable"):
        run(tmp_path / "changed", values[::-1], "b", earlier, shares)
