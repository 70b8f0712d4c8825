"""Where public data comes from, and where it is kept."""

from dataclasses import dataclass
from typing import Annotated

from celweave.settings.fields import Section, number, setting, whole


@dataclass(frozen=True)
class DownloadsSettings(Section):
    cache: str | None = setting(
        None,
        "The folder for downloads. By default it is `downloads` in the folder that "
        "`CELWEAVE_CACHE` names, or in your cache folder.",
    )
    geo_url: str = setting("https://ftp.ncbi.nlm.nih.gov/geo", "The address of GEO's files.")
    geo_query_url: str = setting(
        "https://www.ncbi.nlm.nih.gov/geo",
        "The address of GEO's query pages, which serve platform tables.",
    )
    biostudies_url: str = setting(
        "https://www.ebi.ac.uk/biostudies", "The address of BioStudies, which holds ArrayExpress."
    )
    bioconductor_url: str = setting(
        "https://bioconductor.org/packages/release",
        "The Bioconductor release from which chip layouts, symbols and GO are fetched.",
    )
    retries: Annotated[int, whole(ge=0)] = setting(5, "How often a failed download is tried again.")
    timeout: Annotated[float, number(gt=0)] = setting(
        60.0, "After this many seconds without data, a download counts as failed."
    )
