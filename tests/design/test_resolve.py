"""From a sheet, as users write it, to the design."""

import pytest

from celweave.design.resolve import resolve_design
from celweave.design.roles import StudyDesign
from celweave.errors import InputError
from celweave.formats.sample_sheet import read_design
from celweave.records import from_builtins, to_builtins
from celweave.settings.design import DesignSettings


@pytest.fixture
def design(tmp_path):
    """Each column is a list of cells, or a text of one letter for each; a dot is missing."""

    def resolve(columns, dates=(), **settings):
        names = [f"s{i}" for i in range(len(next(iter(columns.values()))))]
        rows = [["sample", *columns], *zip(names, *columns.values(), strict=True)]
        (tmp_path / "sheet.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
        sheet = read_design(tmp_path / "sheet.tsv", names, []).included()
        return resolve_design(sheet, DesignSettings(**settings), dates)

    return resolve


def names(variables):
    return [variable.name for variable in variables]


@pytest.mark.parametrize("name", ["individual", "Subject", "donor_id", "Patient No.", "MouseID"])
@pytest.mark.parametrize("cells", ["11223344", "ppqqrrss"])
def test_a_column_of_subjects_is_the_block_and_no_trait(design, name, cells):
    found = design({name: cells, "time": "abababab", "sex": "ffffmmmm"})
    assert found.nuisance.block.name == name
    assert names(found.traits) == ["time", "sex"]
    assert found.dependence.subjects == [0, 0, 1, 1, 2, 2, 3, 3]
    assert found.statement == [
        f'"{name}" is the block: 4 subjects, 2 samples each. Tested within subjects: "time". '
        'Tested between subjects: "sex".'
    ]
    assert from_builtins(StudyDesign, to_builtins(found)) == found


@pytest.mark.parametrize(
    "column",
    [
        {"patient": "abcdef"},
        {"patient": "000111"},
        {"patient": ["yes", "no"] * 3},
        {"mouse": ["WT", "KO"] * 3},
        {"patient age": "112233"},
        {"donor": "aaaaaa"},
    ],
)
def test_columns_that_only_look_like_subjects_are_no_block(design, column):
    assert design(column).nuisance.block is None


def test_settings_choose_other_columns_or_none(design):
    columns = {"donor": "aabbccdd", "replicate": "12341234", "batch": "11112222", "lab": "xyxyxyxy"}
    chosen = design(columns, block="Replicate", batch="lab", protect=["none"]).nuisance
    assert (chosen.block.name, chosen.batch.name) == ("replicate", "lab")
    plain = design(columns, block="none", batch="none")
    assert names(plain.traits) == ["batch", "donor", "lab"]
    assert not plain.adjustment.removed
    assert design(columns, covariates=["donor"]).nuisance.block is None


def test_excluded_and_unlabelled_samples(design):
    found = design({"donor": "aabb..cc", "batch": "1212.212", "exclude": "......yy"})
    assert found.dependence.subjects == [0, 0, 1, 1, 2, 3]
    assert "3 batches, one of them for the 1 sample with none given" in found.statement[1]


def test_the_group_is_protected_or_else_every_factor(design):
    columns = {"Batch": "11112222", "diet": "aabbaabb", "sex": "fmfmfmfm", "scan": "xxxxyyyy"}
    found = design(columns)
    assert names(found.adjustment.removed) == ["Batch"]
    assert names(found.adjustment.protected) == ["diet", "sex"]
    assert found.dependence.share == 7 / 8
    assert names(design(columns | {"Group": "uvvuvuuv"}).adjustment.protected) == ["Group"]


@pytest.mark.parametrize("batches", ["11112222", "11223344"])
def test_a_batch_that_settles_the_groups_is_not_removed_and_they_are_not_tested(design, batches):
    columns = {"batch": batches, "group": "aaaabbbb", "sex": "fmfmfmfm"}
    found = design(columns)
    assert not found.adjustment.removed
    assert names(found.traits) == ["sex"]
    assert 'cannot be told from "group", so it is not removed' in found.warnings[0]
    assert 'no test of "group"' in found.warnings[1]
    assert design(columns, protect=["none"]).adjustment.batch


def test_a_covariate_that_the_groups_contain_stays_while_others_go(design):
    columns = {"group": "aabbccdd", "sex": "ffffmmmm", "age": "31415926"}
    found = design(columns, covariates=["sex", "age"])
    assert names(found.adjustment.removed) == ["age"]
    assert names(found.nuisance.covariates) == ["sex", "age"]


def test_an_unbalanced_batch_is_removed_with_a_warning(design):
    found = design({"batch": "1" * 12 + "2" * 12, "group": "a" * 11 + "ba" + "b" * 11})
    assert found.adjustment.batch
    assert 'confounded in part with "group" (Cramér\'s V 0.83' in found.warnings[0]
    other = design({"RNA batch": "x" * 12 + "y" * 12, "group": "a" * 11 + "ba" + "b" * 11})
    assert "name the column in design.batch" in other.warnings[0]


def test_covariates_of_subjects_cost_subjects(design):
    found = design({"donor": "aaabbbcccddd", "age": "333111444555"}, covariates=["age"])
    assert found.dependence.share == 3 / 4


def test_a_batch_for_each_subject_costs_only_samples(design):
    found = design({"donor": "aaabbbcccddd", "batch": "111222333444"})
    assert found.dependence.share == 9 / 12


def test_a_single_group_needs_no_protection(design):
    found = design({"group": "aaaaaa", "batch": "111222"})
    assert (names(found.adjustment.removed), found.adjustment.protected) == (["batch"], [])


def test_a_sheet_of_many_traits_still_loses_its_batch(design):
    halves = ["abababab", "aabbaabb", "abbaabba", "ababbaba", "aabbbbaa", "abbabaab"]
    found = design({"batch": "11112222"} | {f"t{i}": cells for i, cells in enumerate(halves)})
    assert names(found.adjustment.protected) == ["t0", "t1", "t2", "t3"]


def test_scan_dates_can_be_the_batch(design):
    dates = [f"2020-03-0{day}T0{hour}:00:00" for day in (2, 9) for hour in range(4)]
    found = design({"group": "abababab"}, dates, batch="scan_date")
    assert found.adjustment.batch.levels == ["2020-03-02", "2020-03-09"]


def test_a_reference_level_comes_first(design):
    [trait] = design({"strain": ["KO", "WT"] * 3}, reference=["wt"]).traits
    assert trait.levels == ["WT", "KO"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"block": "donr"}, "design.block: the sample sheet has no column 'donr'. Did you mean"),
        ({"covariates": ["weight"], "batch": "centre"}, "2 problems"),
        ({"batch": "scan_date"}, "records no scan dates"),
        ({"batch": "tube"}, "every sample has a 'tube' of its own"),
        ({"batch": "sex", "covariates": ["sex"]}, "also named in design.batch"),
        ({"block": "site"}, "every sample has the same 'site'"),
        ({"reference": ["control"]}, "has the level 'control'"),
    ],
)
def test_mistakes_are_named(design, settings, message):
    with pytest.raises(InputError, match=message):
        design({"donor": "aabbcc", "sex": "ffffmm", "tube": "uvwxyz", "site": "aaaaaa"}, **settings)
