"""What the names of a matrix's rows and columns suggest. No exclusion may rest on this alone."""

import re
from collections import Counter
from collections.abc import Sequence

from celweave.formats.cells import plain

PROBE_HEADERS = ("probeset", "probeset id", "id ref", "probe", "probe id")
_AVERAGE = "avg|average|mean|median|aveexpr|basemean|logcpm"
_ANNOTATION = re.compile(
    r"(entrez|locuslink|ncbi)(gene)?(id)?|(gene|probe(set)?|transcript(cluster)?|substance)?id"
    r"|chr(om(osome)?)?|(gene|cyto|eff(ective)?)?(start|end|stop|length|width)(pos(ition)?)?|strand|position"
    r"|(gene)?(symbols?|name|title)|description|[ge]weight"
    rf"|{_AVERAGE}|sd|min|max|range|var(iance)?|total|sum|fdr"
    r"|.*([pq]val(ue)?|padj|log2?(fc|foldchange)|detection|abscall)s?"
)
_STATISTIC = re.compile(rf"{_AVERAGE}|sd|sem?|std(ev|err)?|conf|fold|fc|ratio|length|fdr|nbeads")
# Words for expression itself, the most useful first.
_MEASURES = ("counts?|reads|numreads", "tpm", "[fr]pkm|cpm", "signal|intensity|expr.*|value")
_MEASURE_HEADER = re.compile(
    rf"(raw|norm(ali[sz]ed)?|est|expected|scaled|log2?|read)?({'|'.join(_MEASURES)}|coverage)"
)
_TRAIT = re.compile(
    r"age|sex|gender|weight|height|bmi|batch|group|class|label|dose|time|days?|hours?|treatment"
    r"|condition|status|stage|grade|survival|exclude"
)
_SAMPLE = re.compile(r"GSM\d+.*|sample[\W_]?\d+|.*\.cel(\.\w+)*", re.IGNORECASE)
_PROBE = re.compile(r".*_[as]t|ILMN_\d+|AFFX.*|A_\d\d_P\d+")
_GENE = re.compile(rf"{_PROBE.pattern}|ENS[A-Z]*[GT]\d{{11}}.*|[Gg]ene[\W_]?\d+")


def words(header: str) -> list[str]:
    """`WarmAvg (log2)` has the words warm, avg and log2."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def names_annotation(header: str) -> bool:
    """Whether the whole header is a usual one for annotation or a statistic."""
    return bool(_ANNOTATION.fullmatch(plain(header)))


def mentions_statistic(header: str) -> bool:
    return any(map(_STATISTIC.fullmatch, words(header)))


def mentions_average(header: str) -> bool:
    """Whether the header suggests a statistic that follows the samples from gene to gene."""
    is_named = re.fullmatch(f"{_AVERAGE}|sd|min|max|range|var(iance)?|total|sum", plain(header))
    return bool(is_named) or any(re.fullmatch(f"{_AVERAGE}|sd|stdev", w) for w in words(header))


def mentions_quantity(header: str) -> bool:
    """Whether the header suggests annotation, a statistic or a measure, and not a group."""
    is_measure = names_measure(header) or any(map(names_measure, words(header)))
    return is_measure or names_annotation(header) or mentions_statistic(header)


def names_measure(header: str) -> bool:
    """Whether the whole header is a measure of expression, such as `TPM` or `est_counts`."""
    return bool(_MEASURE_HEADER.fullmatch(plain(header)))


def rank_measure(header: str) -> int | None:
    """The preference, from 0, for the measure of expression that the header mentions, if any."""
    mentioned = [] if names_annotation(header) else words(header)
    ranks = (i for i, m in enumerate(_MEASURES) if any(re.fullmatch(m, w) for w in mentioned))
    return next(ranks, None)


def mentions_trait(header: str) -> bool:
    """`weight_g` does, and the sample `day_1` does not."""
    return not re.search(r"\d", header) and any(map(_TRAIT.fullmatch, words(header)))


def names_samples(header: str) -> bool:
    return plain(header).startswith(("sample", "patient", "subject", "specimen"))


def sample_likeness(names: Sequence[str]) -> float:
    """The share that look like samples, less the share that look like genes."""
    return _share(_SAMPLE, names) - _share(_GENE, names)


def are_probes(names: Sequence[str]) -> bool:
    """Whether these are a microarray's probes."""
    return _share(_PROBE, names) > 0.5


def series(name: str) -> str:
    """What `tube7` and `tube12` have in common."""
    return re.sub(r"\d+", "#", name)


def in_series(names: Sequence[str]) -> list[bool]:
    """For each name, whether at least two others differ from it only in their numbers."""
    patterns = [series(name) for name in names]
    sizes = Counter(patterns)
    return [sizes[pattern] >= 3 for pattern in patterns]


def _share(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    some = names[:: max(1, len(names) // 200)]
    return sum(bool(pattern.fullmatch(name)) for name in some) / max(1, len(some))
