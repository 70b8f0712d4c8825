"""Which symbols and gene sets a study gets, and when it connects for them."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.results import read_result
from celweave.settings.resolve import check, resolve_references
from celweave.study.genes.annotate import annotate
from celweave.study.genes.organisms import find_organism
from celweave.study.locate import StudyFiles
from celweave.study.sources.layouts import annotation_package_names
from tests.study.genes import made_packages as made

# As in Entrez, a good share of the numbers are not in use.
IDS = [str(n) for n in np.random.default_rng(0).choice(range(1000, 1060), 40, replace=False)]
SYMBOLS = {gene: f"GENE{i}" for i, gene in enumerate(IDS)}
ROWS = [f"{i}_s_at" for i in range(44)]
ON_CHIP = dict(zip(ROWS, [*([gene] for gene in IDS), IDS[:1], IDS[:2], [], ["9"]], strict=True))
EXPECTED = [*SYMBOLS.values(), "GENE0", "GENE0 /// GENE1", "", ""]
PACKAGES = [
    made.chip("sim1.db", ON_CHIP),
    made.organism(SYMBOLS, {"GO:1": IDS[:10], "GO:2": IDS[5:]}, [("OLD3", IDS[3])]),
    made.ontology({"GO:1": "first", "GO:2": "second", "GO:3": "unused"}),
]
FIRST = {f"GENE{i}" for i in range(10)}
URLS = {"layout": "from where it was fetched"}
FETCHED, MATRIX = StudyFiles(chips=["Sim_1"], urls=URLS), StudyFiles()


@pytest.fixture
def run(server, downloads):
    for package in PACKAGES:
        server.add_package(*package)

    def annotated(rows=ROWS, study=FETCHED, **settings):
        config = resolve_references(check({"downloads": asdict(downloads), **settings}))
        given = {"annotation": Path(config.annotation)} if config.annotation else {}
        return annotate(rows, replace(study, **given), config)

    return annotated


@pytest.fixture
def gmt(tmp_path):
    def write(genes):
        path = tmp_path / "mine.gmt"
        path.write_text("\t".join(["mine", "na", *genes]) + "\n")
        return path

    return write


def genes_in(result, set_id):
    sets = result.gene_sets
    i = sets.ids.index(set_id)
    return {sets.genes[gene] for gene in sets.members[sets.offsets[i] : sets.offsets[i + 1]]}


@pytest.mark.parametrize(
    ("chip", "package"),
    [
        ("HG-U133_Plus_2", "hgu133plus2.db"),
        ("HG_U95A", "hgu95a.db"),
        ("Mouse430_2", "mouse4302.db"),
        ("HuGene-1_0-st-v1", "hugene10sttranscriptcluster.db"),
        ("MoGene-2_0-st", "mogene20sttranscriptcluster.db"),
        ("HuEx-1_0-st-v2", "huex10sttranscriptcluster.db"),
        ("HTA-2_0", "hta20transcriptcluster.db"),
        ("Clariom_S_Human_HT", "clariomshumanhttranscriptcluster.db"),
    ],
)
def test_package_names(chip, package):
    assert annotation_package_names(chip)[0] == package


def test_names_of_organisms():
    names = ["human", "Homo_sapiens", "H. sapiens", "hsapiens", "org.Hs.eg.db"]
    assert {find_organism(name).package for name in names} == {"org.Hs.eg.db"}
    assert find_organism("Escherichia coli K-12").package == "org.EcK12.eg.db"


def test_a_run_that_fetches_gets_symbols_and_go_and_then_needs_no_network(run, server):
    result = run()
    assert result.symbols == EXPECTED
    assert (result.gene_sets.names, genes_in(result, "GO:1")) == (["first", "second"], FIRST)
    assert result.gene_sets.gene_of_row[[0, 40, 41, 42]].tolist() == [0, 0, -1, -1]
    assert "40 of the study's 40 genes are in the Gene Ontology" in result.notes[1]
    assert [(entry["package"], entry["version"]) for entry in result.inputs] == [
        package[:2] for package in PACKAGES
    ]
    assert all(entry["url"].startswith(server.root) for entry in result.inputs)
    server.requests.clear()
    assert run().inputs == result.inputs
    assert run(gene_sets="none").gene_sets is None
    assert not server.requests


def test_a_local_run_connects_only_when_asked(run, server, gmt):
    local = StudyFiles(chips=["Sim_1"])
    assert not any(run(study=local).symbols)
    assert run(study=local, gene_sets=gmt(ROWS[:9])).gene_sets.ids == ["mine"]
    assert "--organism human" in run([f"ENSG{int(gene):011}" for gene in IDS], MATRIX).notes[0]
    assert not server.requests
    assert run(study=local, gene_sets="GO").symbols == EXPECTED
    assert run(study=MATRIX, chip="Sim_1", gene_sets="go").symbols == EXPECTED


@pytest.mark.parametrize("gene_sets", ["auto", "go"])
def test_without_the_packages_the_run_goes_on_at_once(run, server, pauses, gene_sets):
    server.stop()
    result = run(gene_sets=gene_sets)
    assert (any(result.symbols), result.gene_sets, result.failure) == (False, None, result.notes[0])
    assert "without gene symbols and GO terms" in result.notes[0]
    assert "celweave fetch" in result.notes[0]
    assert not pauses


def test_the_chip_comes_before_the_platform_which_serves_a_chip_without_a_package(run, tmp_path):
    table = tmp_path / "platform.tsv"
    lines = (f"{row}\t{'OLD3' if i == 3 else f'GENE{i}'}\n" for i, row in enumerate(ROWS))
    table.write_text("ID\tGene symbol\n" + "".join(lines))
    assert run(study=replace(FETCHED, annotation=table)).symbols == EXPECTED
    result = run(study=replace(FETCHED, chips=["Other"], annotation=table, organism="Homo sapiens"))
    assert (result.symbols[3], genes_in(result, "GO:1")) == ("OLD3", FIRST)
    result = run(study=replace(FETCHED, chips=["Other"], annotation=table))
    assert "Bioconductor has no package other.db. Add --organism" in result.notes[-1]
    assert not result.failure


@pytest.mark.parametrize("form", ["{}", "{}_at", "ENSG{:011}", "ENSG{:011}.12", "ENSG{:011}_at"])
def test_gene_ids_get_symbols_in_a_matrix_and_in_a_gene_level_layout(run, form):
    rows = [*(form.format(int(gene)) for gene in IDS), "AFFX-BioB-5_at"]
    expected = [*SYMBOLS.values(), ""]
    assert run(rows, MATRIX, organism="human").symbols == expected
    assert run(rows).symbols == expected


def test_numbers_that_are_entrez_ids_by_chance_get_no_symbols(run):
    for rows in [str(n) for n in range(1000, 1060)], [*(f"{gene}_at" for gene in IDS), "7_s_at"]:
        assert not any(run(rows, MATRIX, organism="human").symbols)


def test_packages_as_files(run, server, tmp_path):
    (apart := tmp_path / "apart").mkdir()
    chip, go = made.saved(tmp_path, PACKAGES[0]), made.saved(tmp_path, PACKAGES[2])
    organism = made.saved(apart, PACKAGES[1])
    with pytest.raises(InputError, match="Add --organism"):
        run(study=MATRIX, annotation=chip)
    result = run(study=MATRIX, annotation=chip, organism=organism, gene_sets=go)
    assert (result.symbols, genes_in(result, "GO:1")) == (EXPECTED, FIRST)
    organism = organism.rename(tmp_path / organism.name)
    assert genes_in(run(study=MATRIX, annotation=chip), "GO:1") == FIRST  # found beside it
    with pytest.raises(InputError, match="Give it as --organism"):
        run(study=MATRIX, annotation=organism)
    with pytest.raises(InputError, match="lists few of the probesets"):
        run(["a", "b", ROWS[0]], MATRIX, annotation=chip)
    assert not server.requests


def test_a_package_that_changes_is_read_again(run, tmp_path):
    path = made.saved(tmp_path, PACKAGES[1])
    assert run(IDS, MATRIX, organism=path).symbols[0] == "GENE0"
    made.saved(tmp_path, made.organism(SYMBOLS | {IDS[0]: "RENAMED"}))
    assert run(IDS, MATRIX, organism=path).symbols[0] == "RENAMED"


@pytest.mark.parametrize(
    ("genes", "keying"),
    [
        (["OLD3", *sorted(FIRST - {"GENE3"})], "symbol"),
        (IDS[:10], "gene ID"),
        ([f"ENSG{int(gene):011}" for gene in IDS[:10]], "gene ID"),
        ([*ROWS[:10], ROWS[40]], "the study's own IDs"),
    ],
)
def test_each_way_of_naming_a_sets_genes(run, gmt, genes, keying):
    result = run(gene_sets=gmt(genes))
    assert (result.gene_sets.ids, genes_in(result, "mine")) == (["mine"], FIRST)
    total = 43 if ROWS[0] in genes else 40  # by their own IDs, rows need no symbol
    assert result.notes[-1].startswith(f"10 of the study's {total} genes are in the 1 set of mine")
    assert result.notes[-1].endswith(f"matched by {keying}.")


def test_entrez_sets_through_a_tables_own_column(run, server, gmt, tmp_path):
    table = tmp_path / "annotation.csv"
    lines = (f"{row},{SYMBOLS[gene]},{gene}\n" for row, gene in zip(ROWS, IDS, strict=False))
    table.write_text("probeset,symbol,entrez\n" + "".join(lines))
    result = run(study=MATRIX, annotation=table, gene_sets=gmt(IDS[:10]))
    assert genes_in(result, "mine") == FIRST
    assert not server.requests


@pytest.mark.parametrize(
    "genes",
    [
        ["GENE0", *(f"Gene{i}" for i in range(1, 20))],
        [str(n) for n in range(20_000, 20_020)],
        ["GENE0", "GENE1", "GENE2", *(f"CDC{i}" for i in range(20))],
    ],
)
def test_sets_of_another_organism_are_refused(run, gmt, genes):
    with pytest.raises(InputError, match=r"mine\.gmt.*another organism"):
        run(gene_sets=gmt(genes))


def test_an_organism_that_is_unknown_missing_or_not_the_studys(run):
    with pytest.raises(InputError, match="Did you mean 'human'"):
        run(organism="humna")
    with pytest.raises(InputError, match="Add --organism"):
        run(list(SYMBOLS.values()), MATRIX, gene_sets="go")
    with pytest.raises(InputError, match=r"sim1\.db has the genes of Homo sapiens"):
        run(organism="mouse")
    with pytest.raises(InputError, match="If the rows are probesets, add --annotation or --chip"):
        run(study=MATRIX, gene_sets="go", organism="human")
    with pytest.raises(InputError, match="it has GENE0 where the study has Gene0"):
        run([name.title() for name in SYMBOLS.values()], MATRIX, gene_sets="go", organism="human")
    result = run(list(SYMBOLS.values()), MATRIX, organism="human")
    assert genes_in(result, "GO:1") == FIRST


def test_real_sets_of_other_organisms_are_refused(run, data):
    table = data / "annotation/liver.tsv.gz"
    rows = read_result(table)["probeset"].tolist()
    for name in "human_go_cc", "yeast_orf_go_cc", "ecoli_regulons":
        with pytest.raises(InputError, match="another organism"):
            run(rows, MATRIX, annotation=table, gene_sets=data / f"gene_sets/{name}.gmt.gz")
