"""A chip's layout from Bioconductor, by the name in its CEL headers. Offline once it is cached."""

import re
from pathlib import Path

from celweave.errors import InputError
from celweave.formats.chip_names import chip_key
from celweave.settings.downloads import DownloadsSettings
from celweave.study.sources.bioconductor import Bioconductor
from celweave.study.sources.failures import DownloadError

_ALIASES = {
    "3101a03": "Hu6800",
    "ecoligenome": "Ecoli",
    "u133x3pa520049": "U133_X3P",
    "huex10st": "HuEx-1_0-st-v2",
    "huex10stv1": "HuEx-1_0-st-v2",
    "huex10stta1": "HuEx-1_0-st-v2",
}
# Chips that may have no annotation package, and take their probesets from one that has.
_SAME_PROBESETS = {"u133aaofav2": ["hthgu133a"], "hgu133atag": ["hgu133a"]}
_WHOLE_TRANSCRIPT = re.compile(r"[-_]st([-_]|$)|^[hmr]ta[-_]|^clariom", re.IGNORECASE)


def package_names(chip: str) -> list[str]:
    """The packages that could hold the chip's layout, the best first."""
    chip = _ALIASES.get(chip_key(chip), chip)
    cdf = chip_key(chip).removesuffix("cdf") + "cdf"
    pd = "pd." + re.sub(r"[-_ ]", ".", chip.lower())
    # The cdf packages of these chips are unofficial, and group their probes in another way.
    if _WHOLE_TRANSCRIPT.search(chip):
        # A header may have the `-v1` that its package lacks, or lack the one that it has.
        other = f"{pd}.v1" if pd.endswith(".st") else pd.removesuffix(".v1")
        return list(dict.fromkeys([pd, other]))
    return [cdf, pd]


def annotation_package_names(chip: str) -> list[str]:
    """The packages that could say which gene each of the chip's probesets measures."""
    chip = _ALIASES.get(chip_key(chip), chip)
    if _WHOLE_TRANSCRIPT.search(chip):
        return [re.sub(r"v\d$", "", chip_key(chip)) + "transcriptcluster.db"]
    name = chip_key(chip).removesuffix("cdf")
    return [f"{package}.db" for package in (name, *_SAME_PROBESETS.get(name, []))]


def fetch_layout(chip: str, downloads: DownloadsSettings) -> Path:
    packages = package_names(chip)
    try:
        if fetched := Bioconductor(downloads, "layouts").package(*packages):
            return fetched
        cause = f"Bioconductor has no package {' or '.join(packages)}"
    except DownloadError as error:
        cause = f"{error.subject}: {error.cause}"
    needed = "its PGF, CLF and MPS files" if packages[0].startswith("pd.") else f"{chip}.CDF"
    raise InputError(
        f"chip {chip}",
        f"its layout could not be fetched ({cause})",
        f"Give --layout the source package {packages[0]} (.tar.gz) from Bioconductor's annotation "
        f"data, or {needed} from the library files on the array's page at Thermo Fisher. For a "
        "custom chip, look under the supplementary files of its GEO platform.",
    )
