"""Small annotation packages, with the tables and columns of Bioconductor's."""

import gzip
import sqlite3

from tests.study.sources.stand_in import tar


def database(**tables):
    """Each table is its column names, then its rows."""
    connection = sqlite3.connect(":memory:")
    for name, (columns, *rows) in tables.items():
        connection.execute(f"CREATE TABLE {name} ({columns})")
        marks = ", ".join("?" * len(columns.split(",")))
        connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
    return connection.serialize()


def members(name, version, organism="Homo sapiens", **tables):
    about = ["name, value", ("ORGANISM", organism), ("EGSOURCEDATE", "2022-Sep12")]
    return {
        "DESCRIPTION": f"Package: {name}\nVersion: {version}\n".encode(),
        f"inst/extdata/{name.removesuffix('.db')}.sqlite": database(metadata=about, **tables),
    }


def chip(name, genes, organism="Homo sapiens"):
    """`genes` maps each probeset to its Entrez IDs."""
    rows = [
        (probeset, gene, len(ids) > 1) for probeset, ids in genes.items() for gene in ids or [None]
    ]
    return (
        name,
        "3.13.0",
        members(name, "3.13.0", organism, probes=["probe_id, gene_id, is_multiple", *rows]),
    )


def organism(symbols, go=None, aliases=None, name="org.Hs.eg.db", species="Homo sapiens"):
    """`symbols` is by Entrez ID, and gene n is also ENSG and n. `go` has each term's Entrez IDs."""
    inner = {gene: 100 + i for i, gene in enumerate(symbols)}
    annotations = [
        (inner[gene], term, evidence)
        for term, genes in (go or {}).items()
        for gene in genes
        for evidence in ("IEA", "IDA")
    ]
    tables = {
        "genes": ["_id, gene_id", *((inner[gene], gene) for gene in symbols)],
        "gene_info": ["_id, gene_name, symbol", *((inner[g], "", s) for g, s in symbols.items())],
        "ensembl": ["_id, ensembl_id", *((inner[g], f"ENSG{int(g):011}") for g in symbols)],
        "alias": ["_id, alias_symbol", *((inner[gene], old) for old, gene in aliases or [])],
        "go_bp_all": ["_id, go_id, evidence", *annotations],
    }
    return name, "3.16.0", members(name, "3.16.0", species, **tables)


def ontology(names):
    rows = [(i, term, name, "BP") for i, (term, name) in enumerate(names.items())]
    return (
        "GO.db",
        "3.16.0",
        members("GO.db", "3.16.0", go_term=["_id, go_id, term, ontology", *rows]),
    )


def saved(folder, package):
    """As the source package that Bioconductor serves."""
    name, version, files = package
    path = folder / f"{name}_{version}.tar.gz"
    path.write_bytes(gzip.compress(tar({f"{name}/{file}": data for file, data in files.items()})))
    return path
