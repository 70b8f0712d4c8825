"""The report of a large simulated study in Chromium: its size, and how soon it answers."""

import shutil
import sys
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import CELWEAVE, heading, measure, row, scratch, verdict
from benchmarks.studies import GENES, SAMPLES, simulated_matrix
from celweave.network.tables import NetworkTables
from celweave.report.exploration import address
from tests.reader import launched, reading

REPEATS = 5

# From the action until the frame that shows its result has been drawn.
TIMED = """async ([target, selector]) => {
  const start = performance.now();
  if (selector) document.querySelector(selector).click();
  else await new Promise((done) => { onhashchange = done; location.hash = target; });
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""


def simulated_run(folder: Path) -> Path:
    matrix, sheet, sets = simulated_matrix()
    measure([CELWEAVE, "run", matrix, "--samples", sheet, "--gene-sets", sets], cwd=folder)
    return folder / "results"


def clicks(results: Path) -> dict[str, tuple[str, str]]:
    """Each is an address, and what to click there, if anything."""
    edge = NetworkTables(results).edges.iloc[0]
    return {
        "Map of modules": ("#modules", ""),
        "The largest module": ("#module/1", ""),
        "Sorting its genes by name": ("#module/1", "#view [data-key=genes] th button"),
        "A gene": (address("gene", edge["source"]), ""),
        "An edge": (address("edge", edge["source"], edge["target"]), ""),
        "A trait's volcano plot": ("#trait/trait1", ""),
        "A search that finds 11,111 genes": ("#genes?q=SYM1", ""),
        "The samples": ("#samples", ""),
        "The network's section": ("#network", ""),
    }


def time_clicks(tab: Any, results: Path) -> None:
    for name, (target, selector) in clicks(results).items():
        times = []
        for _ in range(REPEATS):
            tab.evaluate(TIMED, ["#methods", ""])
            if selector:
                tab.evaluate(TIMED, [target, ""])
            times.append(tab.evaluate(TIMED, [target, selector]))
        row(name, f"{times[0]:.3f} s", f"{median(times):.3f} s", verdict("0.1 s", times[0] < 0.1))


def main() -> None:
    results = Path(sys.argv[1]) if sys.argv[1:] else simulated_run(scratch("report"))
    report = results.absolute() / "report.html"
    heading(f"The report of {GENES:,} simulated genes x {SAMPLES}", "", "First", "Median", "Goal")
    size = report.stat().st_size / 1e6
    row("The file", f"{size:.1f} MB", "", verdict("25 MB", size < 25))
    with launched(shutil.which("chromium")) as browser, reading(browser, report) as reader:
        loads = [reader.tab.evaluate("performance.now()") / 1000]
        time_clicks(reader.tab, results)
        for _ in range(REPEATS - 1):
            reader.reload()
            loads.append(reader.tab.evaluate("performance.now()") / 1000)
        row(
            "Until usable",
            f"{loads[0]:.2f} s",
            f"{median(loads):.2f} s",
            verdict("2 s", loads[0] < 2),
        )


if __name__ == "__main__":
    main()
