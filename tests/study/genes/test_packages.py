"""Reading Bioconductor's annotation packages. The real ones are checked against R."""

from pathlib import Path

import pytest

from celweave.errors import InputError
from celweave.formats.annotation_package import read_package
from celweave.formats.results import read_result
from celweave.study.genes.symbols import genes_named_by_id, genes_on_chip, symbols_of
from tests.oracle import run_r
from tests.study.genes import made_packages as made


def test_a_package_reads_the_same_packed_installed_or_bare(tmp_path):
    package = made.organism({"7": "A", "9": "B"}, {"GO:1": ["7", "9"]}, [("X", "7"), ("X", "9")])
    packed = read_package(made.saved(tmp_path, package))
    assert (packed.name, packed.version, packed.date) == ("org.Hs.eg.db", "3.16.0", "2022-Sep12")
    assert (packed.symbols, packed.go_genes, packed.aliases) == (["A", "B"], {"GO:1": "0,1"}, {})
    for name, content in package[2].items():
        path = tmp_path / "installed" / name.removeprefix("inst/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    assert read_package(tmp_path / "installed") == packed
    assert read_package(path).genes_of == packed.genes_of


def test_yeast_and_arabidopsis_go_by_locus(tmp_path):
    def read(**tables):
        (tmp_path / "a.sqlite").write_bytes(made.database(**tables))
        return read_package(tmp_path / "a.sqlite")

    yeast = read(
        sgd=["_id, systematic_name, gene_name", (1, "YAL001C", "TFC3"), (2, "YAL004W", None)],
        genes=["_id, gene_id", (1, "851262")],
    )
    chip = read(probes=["probe_id, systematic_name", ("a", "YAL001C"), ("b", "YAL004W")])
    assert symbols_of(genes_on_chip(["a", "b"], [chip]), yeast) == ["TFC3", "YAL004W"]
    cress = read(
        genes=["_id, gene_id", (1, "AT1G01010"), (2, "AT1G56650"), (3, "AT3G16500")],
        entrez_genes=["_id, gene_id", (1, "839580")],
        gene_info=["_id, symbol", (1, "NAC001"), (1, "ANAC001"), (2, "PAP1"), (3, "PAP1")],
    )
    assert symbols_of([["839580"], ["AT1G56650"]], cress) == ["NAC001", "AT1G56650"]


def test_what_is_no_package(tmp_path):
    path = tmp_path / "a.sqlite"
    path.write_bytes(made.database(pmfeature=["fid"]))
    with pytest.raises(InputError, match="not the package of a chip, an organism or GO"):
        read_package(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        read_package(path)
    with pytest.raises(InputError, match="not an annotation package"):
        read_package(tmp_path)
    with pytest.raises(InputError, match="not an annotation package"):
        read_package(made.saved(tmp_path, ("a", "1", {"DESCRIPTION": b"Package: a"})))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Debian's org.Hs.eg.db and GO.db."""
    code = 'cat(find.package(c("org.Hs.eg.db", "GO.db")), sep = "\\n")'
    folders = run_r(code, tmp_path_factory.mktemp("r")).splitlines()
    return [read_package(Path(folder)) for folder in folders]


@pytest.mark.slow
def test_go_sets_and_a_chips_symbols_equal_rs(installed, data, tmp_path):
    source = data / "annotation/hgu95a.db_3.13.0.tar.gz"
    run_r(
        f"""
        install.packages("{source}", lib = ".", repos = NULL, INSTALL_opts = "--no-test-load")
        suppressMessages({{library(hgu95a.db, lib.loc = c(".", .libPaths())); library(GO.db)}})
        symbols <- select(hgu95a.db, keys(hgu95a.db), "SYMBOL")
        write.table(symbols, "chip.tsv", sep = "\\t", quote = FALSE, row.names = FALSE, na = "")
        pairs <- toTable(org.Hs.egGO2ALLEGS)
        sets <- split(unlist(as.list(org.Hs.egSYMBOL))[pairs$gene_id], pairs$go_id)
        genes <- sapply(sets, function(set) paste(unique(set), collapse = "\\t"))
        writeLines(paste(names(sets), Term(names(sets)), genes, sep = "\\t"), "go.gmt")
        """,
        tmp_path,
    )
    human, go = installed
    lines = (line.split("\t") for line in (tmp_path / "go.gmt").read_text().splitlines())
    in_r = {term: (name, set(genes)) for term, name, *genes in lines}
    ours = {
        term: (go.go_names[term], {human.symbols[int(place)] for place in places.split(",")})
        for term, places in human.go_genes.items()
    }
    assert len(ours) > 20_000
    assert ours == in_r

    table = read_result(tmp_path / "chip.tsv", text=["PROBEID", "SYMBOL"])
    in_r = table.groupby("PROBEID")["SYMBOL"].agg(lambda s: " /// ".join(sorted(set(s) - {""})))
    genes = genes_on_chip(list(in_r.index), [read_package(source)])
    assert len(in_r) == 12_626
    assert symbols_of(genes, human) == in_r.tolist()


@pytest.mark.slow
def test_real_ids_are_told_from_numbers(installed, data):
    human = installed[0]
    by_gene = read_result(data / "annotation/hgfocus_entrez_layout.tsv.gz", text=["symbol"])
    found = symbols_of(genes_named_by_id(by_gene["probeset"].tolist(), human), human)
    assert (by_gene["symbol"] == found).mean() > 0.99
    stock = read_result(data / "annotation/hgu95av2.tsv.gz")["probeset"]
    plain = stock[stock.str.fullmatch(r"\d+_at")].tolist()
    for names in plain, plain[:300], *([*map(str, range(1, n))] for n in (100, 3600, 20_000)):
        assert genes_named_by_id(names, human) is None
