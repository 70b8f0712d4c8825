"""Matching the studies' genes and samples, and what is refused."""

import numpy as np
import pytest

from celweave.combination.duplicates import repeated_samples
from celweave.combination.matching import GeneNames, match_genes
from celweave.combination.steps.preservation import both_ways
from celweave.combination.stored import read_study
from celweave.combination.tables import Permutations
from celweave.correlation.tables import Measure
from celweave.errors import InputError
from celweave.formats.design import Design
from celweave.settings.combine import CombineSettings
from celweave.settings.resolve import resolve
from celweave.study.members import conditions
from celweave.workflow.planner import Planner
from tests.combination.peer import livers
from tests.combination.studies import gene_names, planted, simulate, write_folder

LABELS = planted(300)
HUMAN = gene_names(300)
MOUSE = [name.title() for name in HUMAN]


@pytest.fixture
def make(tmp_path):
    def make(name, values=None, **options):
        values = simulate(LABELS, 12, sum(map(ord, name))) if values is None else values
        return write_folder(tmp_path / name, values, LABELS, **options)

    return make


@pytest.fixture
def plan(tmp_path):
    def plan(*folders, out=tmp_path / "out", **settings):
        config = resolve({"out": out, "combine": {"studies": folders, **settings}})
        return Planner(out).plan(config, 1, deep=True)

    return plan


def studies_of(plan, tmp_path):
    folder = tmp_path / "out/.celweave/prepared"
    return [read_study(folder / plan.prepared[member.key]) for member in plan.members]


def test_a_symbols_brightest_probeset_meets_a_matrix_named_by_symbols(make, plan, tmp_path):
    values, symbols = simulate(LABELS, 12, 1), [*HUMAN[:-2], HUMAN[0], ""]
    values[-2] += 20
    chip = make("chip", values, symbols=symbols, ids=[f"{i}_at" for i in range(300)])
    made = plan(chip, make("counts"))
    first, second = studies_of(made, tmp_path)
    assert made.matched_on == "symbol" and len(set(first.genes) & set(second.genes)) == 298
    assert first.aligned(HUMAN[:1])[0].tolist() == values[-2].tolist()


def test_one_chip_is_matched_on_ids_where_a_study_lacks_symbols(make, plan):
    assert plan(make("a", symbols=[f"X{i}" for i in range(300)]), make("b")).matched_on == "id"


PROBES = [f"{i}_at" for i in range(300)]
RENAMED = HUMAN[:200] + [f"OLD{i}" for i in range(100)]
TWINS = HUMAN[:200] + HUMAN[:100]
UNKNOWN = HUMAN[:200] + [""] * 100


@pytest.mark.parametrize(
    "ids, first, second, expected",
    [
        (PROBES, HUMAN, RENAMED, "id"),
        (PROBES, HUMAN, [*HUMAN[:290], *RENAMED[290:]], "symbol"),  # hardly a gain
        (PROBES, TWINS, TWINS, "symbol"),
        (PROBES, UNKNOWN, UNKNOWN, "symbol"),
        (PROBES, HUMAN, RENAMED[::-1], "symbol"),  # the same IDs for other genes
        ([str(i + 1) for i in range(300)], HUMAN, RENAMED, "symbol"),
        ([f"row {i + 1}" for i in range(300)], HUMAN, RENAMED, "symbol"),
        ([str(7892501 + i) for i in range(300)], HUMAN, RENAMED, "id"),
    ],
)
def test_ids_are_preferred_only_on_one_chip_and_for_more_genes(ids, first, second, expected):
    studies = {"a": GeneNames(ids, first, ""), "b": GeneNames(ids, second, "")}
    assert match_genes(studies, CombineSettings())[1] == expected
    assert match_genes(studies, CombineSettings(match="symbol"))[1] == "symbol"


def test_row_numbers_are_matched_only_on_request():
    studies = dict.fromkeys("ab", GeneNames([*map(str, range(300))], [""] * 300, ""))
    with pytest.raises(InputError, match=r"a and b have only row numbers.*--match id"):
        match_genes(studies, CombineSettings())
    assert match_genes(studies, CombineSettings(match="id"))[0]["a"] == studies["a"].ids


def test_a_studys_kinds_are_kept_where_its_folder_has_them(make, plan, tmp_path):
    first, kinds = make("a"), ["coexpression", "technical", "subgroup", "coexpression"]
    rows = [f"{number}\t{kind}\n" for number, kind in enumerate(kinds, 1)]
    (first / "network/modules.tsv").write_text("module\tkind\n" + "".join(rows))
    test = Permutations(Measure("pearson", 0.2), 10, 0)
    table = both_ways(*studies_of(plan(first, make("b")), tmp_path), test, 1).preservation
    assert table["kind"].tolist() == kinds + [""] * 4


def test_a_saved_network_is_refused_as_such(make, plan):
    saved = make("saved")
    (saved / "provenance.json").unlink()
    with pytest.raises(InputError, match="saved networks cannot be combined"):
        plan(make("a"), saved)


def test_levels_that_are_numbers_are_named_with_their_column():
    levels = ["1"] * 8 + ["2"] * 8
    design = Design([f"S{i}" for i in range(16)], [False] * 16, levels, {"sex": levels}, {}, {}, [])
    assert [member.name for member in conditions(design, "sex", 100)[0]] == ["sex = 1", "sex = 2"]


def test_too_few_shared_genes_are_refused(make, plan):
    with pytest.raises(InputError, match=r"a \(genes such as 'GENE.*share 0 genes.*--annotation"):
        plan(make("a"), make("b", ids=[f"{i}_at" for i in range(300)]))


def test_different_organisms_are_refused_by_name_or_by_their_capitals(make, plan):
    with pytest.raises(InputError, match=r"a is mouse and b is rat.*--orthologues"):
        plan(make("a", ids=MOUSE, organism="mouse"), make("b", ids=MOUSE, organism="rat"))
    with pytest.raises(InputError, match=r"capitals.*different organisms.*--orthologues"):
        plan(make("c"), make("d", ids=MOUSE))


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_only_one_to_one_orthologues_are_matched(make, plan, tmp_path, separator):
    rows = [("human", "mouse"), *zip(HUMAN, MOUSE, strict=True), (HUMAN[0], "Twin"), ("LONE", "")]
    table = tmp_path / "orthologues.csv"
    table.write_text("\ufeff" + "".join(separator.join(row) + "\r\n" for row in rows), "utf-8")
    made = plan(
        make("a", ids=MOUSE, organism="mouse"), make("b", organism="human"), orthologues=table
    )
    assert studies_of(made, tmp_path)[0].genes == HUMAN[1:]
    with pytest.raises(InputError, match="names none of the genes of c"):
        plan(tmp_path / "a", make("c", ids=[f"{i}_at" for i in range(300)]), orthologues=table)


def test_shared_samples_count_once_and_shared_names_mean_nothing(make, plan):
    values = simulate(LABELS, 40, 1)
    rescaled = 2 * values[:, 10:28] - values[:, 10:28].mean(axis=1, keepdims=True)
    made = plan(
        make("a", values[:, :14]), make("b", rescaled), make("c", values[:, [12, *range(28, 40)]])
    )
    assert [member.counted for member in made.members] == [14, 14, 12]
    assert made.members[1].same_as == {f"b/S{i}": f"a/S{i + 10}" for i in range(4)}
    assert made.members[2].same_as == {"c/S0": "a/S12"}
    assert "b shares 4 samples with a" in made.notes[0]


def test_real_samples_are_known_again_after_centring_and_no_others_are(data):
    female, male = (table.to_numpy()[:1000] for table in livers(data))
    assert repeated_samples(female, male) == {}
    later = female[:, 60:] - np.nanmedian(female[:, 60:], axis=1, keepdims=True)
    assert repeated_samples(female[:, :70], later) == {i: 60 + i for i in range(10)}


def test_a_copy_of_a_study_is_refused(make, plan):
    values = simulate(LABELS, 12, 1)
    with pytest.raises(InputError, match="12 of its 12 samples are in a too"):
        plan(make("a", values), make("b", values))


def test_folders_of_one_name_take_that_of_the_folder_above(make, plan):
    made = plan(make("x/results"), make("y/results"), make("consensus"))
    assert [member.name for member in made.members][:2] == ["x/results", "y/results"]
    assert made.members[2].name.endswith("/consensus")


def test_all_faults_of_the_folders_are_listed_at_once(make, plan, tmp_path):
    good, unfinished = make("a"), make("b")
    (unfinished / "network/nodes.tsv").unlink()
    with pytest.raises(InputError) as refusal:
        plan(good, good, unfinished, tmp_path / "missing")
    assert all(w in str(refusal.value) for w in ("given twice", "has no network", "does not exist"))
    with pytest.raises(InputError, match="never changed"):
        plan(good, make("c"), out=good / "combined")
    with pytest.raises(InputError, match="names 1 folder"):
        plan(good)


def test_small_and_blank_levels_are_left_out_of_a_comparison():
    levels = ["a"] * 8 + ["b"] * 9 + ["c", None]
    design = Design([f"S{i}" for i in range(19)], [False] * 19, levels, {"Sex": levels}, {}, {}, [])
    members, [note] = conditions(design, "sex", 100)
    assert [(m.name, m.columns[0], m.samples) for m in members] == [("a", 0, 8), ("b", 8, 9)]
    assert "leaves out 2 samples" in note
    with pytest.raises(InputError, match="Did you mean 'Sex'"):
        conditions(design, "Sexe", 100)
    design.categorical["Sex"][0] = "c"
    with pytest.raises(InputError, match=r"fewer than two levels of 8 samples.*b: 9"):
        conditions(design, "Sex", 100)
