"""Each CEL and layout reader beside R's. Times exclude start-up and imports, on both sides."""

import gzip
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from isal import igzip_lib

from benchmarks.harness import (
    Measurement,
    best_of,
    compare,
    heading,
    measure_r,
    real_data,
    row,
    scratch,
    shown,
)
from celweave.formats.cel.read import read_cel
from celweave.formats.layouts.model import Layout, build_layout
from celweave.formats.layouts.read import read_layout
from celweave.parallel import each
from celweave.simulate.cel_files import write_cel
from celweave.simulate.layout_files import write_layout

SIDE, PROBESETS, PROBES = 1164, 54_675, 11  # HG-U133 Plus 2

ENVIRONMENT_CELLS = "unlist(eapply(r, function(m) m[, 1]))"
MAKE_CDF_ENV = "make.cdf.env(basename(f), dirname(f), verbose=FALSE)"
# Kind: the peer's name, R code that reads the file f, and code for the PM positions in its result.
LAYOUT_PEERS = {
    "cdf": ("make.cdf.env", MAKE_CDF_ENV, ENVIRONMENT_CELLS),
    "rda": ("load", "get(load(f)[1])", ENVIRONMENT_CELLS),
    "table": (
        "read.delim",
        'read.delim(f, colClasses = c("character", "integer", "integer"))',
        "r$x + r$y * cols + 1",
    ),
    "pgf": ("affxparser::readPgf", "affxparser::readPgf(f)", "r$probeId"),
    "pd": (
        "RSQLite",
        "DBI::dbGetQuery(DBI::dbConnect(RSQLite::SQLite(), f), "
        "'SELECT fid, meta_fsetid FROM pmfeature JOIN core_mps USING (fsetid)')",
        "r$fid",
    ),
}


def time_r(folder: Path, package: str, call: str, total: str, **values: object) -> Measurement:
    """The time of `call`, with the sum of `total` as the output."""
    given = "\n".join(f"{name} <- c({json.dumps(v).strip('[]')})" for name, v in values.items())
    code = f"""{given}
        suppressMessages(library({package}))
        seconds <- system.time(r <- {call})[["elapsed"]]
        cat("\\n", seconds, sprintf("%.3f", sum(as.numeric({total}))))"""
    seconds, checksum = measure_r(code, folder).output.split()[-2:]
    return Measurement(max(float(seconds), 0.001), output=checksum)


def agreement(ours: float, peer: Measurement, what: str, tolerance: float = 0) -> str:
    if abs(ours - float(peer.output)) > tolerance * ours:
        raise AssertionError(f"the sums of {what} differ: {ours} and {peer.output}")
    return f"same sum of {what}"


def simulated_cels(folder: Path, format: str, count: int) -> list[Path]:
    paths = [folder / f"{format}{index}.CEL.gz" for index in range(count)]
    for seed, path in enumerate(paths):
        if not path.exists():
            values = 40 + np.random.default_rng(seed).lognormal(4.5, 1.2, (SIDE, SIDE))
            write_cel(path, np.minimum(values.round(), 65_000), format)
    return paths


def simulated_layout() -> Layout:
    cells = np.random.default_rng(1).permutation(SIDE * SIDE)[: PROBESETS * PROBES]
    names = [f"{200_000 + index}_at" for index in range(PROBESETS)]
    owners = np.repeat(np.arange(PROBESETS), PROBES)
    return build_layout("Simulated", names, owners, cells, None, SIDE, SIDE)


def simulated_layouts(folder: Path) -> dict[str, Path]:
    names = {
        "cdf_text": "text.CDF",
        "cdf_xda": "xda.CDF",
        "table": "layout.tsv.gz",
        "pgf": "chip.pgf",
        "pd": "pd.simulated.sqlite",
    }
    paths = {format: folder / name for format, name in names.items()}
    paths["rda"] = folder / "simulatedcdf.rda"
    if not paths["rda"].exists():
        layout = simulated_layout()
        for format in names:
            write_layout(paths[format], layout, format)
        code = f"""d <- read.delim("layout.tsv.gz")
            sets <- lapply(split(d$x + d$y * {SIDE} + 1, d$probeset), \\(i) cbind(pm=i, mm=NA))
            simulatedcdf <- list2env(sets, parent=emptyenv())
            save(simulatedcdf, file="simulatedcdf.rda")"""
        measure_r(code, folder)
    return paths


def compare_cels(folder: Path, studies: dict[str, list[Path]]) -> None:
    heading("Reading CEL files, one thread")
    limits = []
    for label, paths in studies.items():
        total = sum(read_cel(path).intensities.sum(dtype=np.float64) for path in paths)
        ours, both = (best_of(partial(each, read_cel, paths, threads)) for threads in (1, 2))
        # read_abatch is what ReadAffy calls. It takes the means alone, as read_cel does.
        call = """lapply(f, function(one) {
            h <- read.celfile.header(one)
            read_abatch(one, FALSE, FALSE, FALSE, h$cdfName, h[["CEL dimensions"]], FALSE)})"""
        peer = time_r(folder, "affyio", call, "sapply(r, sum)", f=list(map(str, paths)))
        same = agreement(total, peer, "intensities", 1e-7)
        compare(f"{len(paths)} × {label}", ours, "affyio", peer, agreement=same)
        limits.append((label, ours, both, best_of(inflater(paths))))

    heading(
        "CEL files against the limit, which is inflating them from memory with ISA-L",
        *("Files", "Inflating", "Reading", "Share of the limit", "Gain from 2 threads"),
    )
    for label, ours, both, limit in limits:
        share, gain = limit.seconds / ours.seconds, ours.seconds / both.seconds
        row(label, shown(limit), shown(ours), f"{share:.0%}", f"{gain:.2f}×")


def inflater(paths: list[Path]) -> Callable[[], None]:
    packed = [path.read_bytes() for path in paths]

    def inflate(data: bytes) -> None:
        size = int.from_bytes(data[-4:], "little")
        igzip_lib.decompress(data, igzip_lib.DECOMP_GZIP, bufsize=size + 1)

    return partial(each, inflate, packed, 1)


def compare_layouts(folder: Path, layouts: list[tuple[str, str, Path, int]]) -> None:
    heading("Reading layouts")
    for label, kind, path, cols in layouts:
        total = float((read_layout(path).cells(cols) + 1).sum())
        ours = best_of(partial(read_layout, path), 2)
        name, call, positions = LAYOUT_PEERS[kind]
        package = {"cdf": "makecdfenv", "pgf": "affxparser", "pd": "RSQLite"}.get(kind, "base")
        peer = time_r(folder, package, call, positions, f=str(path), cols=cols)
        compare(label, ours, name, peer, agreement=agreement(total, peer, "PM positions"))


def main() -> None:
    folder, data = scratch("readers"), real_data()
    studies, layouts = {}, []
    if data:
        studies = {
            "real HG-Focus, binary, gzip": sorted(data.glob("hgfocus/cel/*.gz")),
            "real U95A, text, gzip": sorted(data.glob("latin_square/cel/*.gz")),
            "real, Command Console, gzip": sorted(data.glob("formats/**/*.CEL.gz")),
        }
        hu6800 = folder / "Hu6800.CDF"  # makecdfenv cannot read it gzipped
        hu6800.write_bytes(gzip.decompress((data / "formats/hu6800/Hu6800.CDF.gz").read_bytes()))
        layouts = [
            ("Real Hu6800 text CDF", "cdf", hu6800, 536),
            ("Real HG-Focus .rda, xz", "rda", data / "hgfocus/hgfocusentrezcdf.rda", 448),
            ("Real U95Av2 table, gzip", "table", data / "latin_square/layout.tsv.gz", 640),
        ]
    for format, label, count in (
        ("binary", "binary", 8),
        ("command_console", "Command Console", 4),
        ("text", "text", 2),
    ):
        studies[f"simulated Plus 2, {label}, gzip"] = simulated_cels(folder, format, count)
    paths = simulated_layouts(folder)
    for format, kind, label in (
        ("cdf_text", "cdf", "text CDF (PM only)"),
        ("cdf_xda", "cdf", "XDA CDF (PM only)"),
        ("rda", "rda", ".rda, gzip"),
        ("table", "table", "table, gzip"),
        ("pgf", "pgf", "PGF, CLF and MPS"),
        ("pd", "pd", "pd database"),
    ):
        layouts.append((f"Simulated Plus 2 {label}", kind, paths[format], SIDE))
    compare_cels(folder, studies)
    compare_layouts(folder, layouts)


if __name__ == "__main__":
    main()
