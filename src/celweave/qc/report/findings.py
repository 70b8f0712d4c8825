"""Quality control in a few plain sentences."""

from collections.abc import Iterator

from celweave.formats.wording import counted, listed
from celweave.qc.flags import (
    FEWEST_ARRAYS,
    NUSE_LIMIT,
    main_reason,
    poorly_fitting_groups,
    worst_first,
)
from celweave.qc.report.distribution_figures import has_nuse
from celweave.qc.tables import QualityTables
from celweave.report.section import Finding

MOST_EXPLAINED = 3
MOST_LISTED = 8
STRONG_LINK = 0.5


def findings(qc: QualityTables) -> list[Finding]:
    return [*_flag_findings(qc), *_date_findings(qc), *_pca_findings(qc)]


def _flag_findings(qc: QualityTables) -> Iterator[Finding]:
    n, odd = len(qc.arrays), worst_first(qc.arrays).query("flagged")
    if len(odd):
        head = f"Quality control flags {len(odd):,} of {counted(n, qc.unit)}"
        if len(odd) <= MOST_EXPLAINED:
            reasons = (f"{array['sample']}: {main_reason(array)}." for _, array in odd.iterrows())
            detail = f". {' '.join(reasons)}"
        else:
            names = listed(list(odd["sample"]), MOST_LISTED)
            detail = f": {names}. The table of {qc.unit}s gives the reasons."
        kept = "It is" if len(odd) == 1 else "They are"
        yield Finding(f"{head}{detail} {kept} still in the analysis.")
    elif n >= FEWEST_ARRAYS:
        text = f"Quality control flags none of the {n:,} {qc.unit}s as an outlier."
        if has_nuse(qc):
            worst = qc.arrays.loc[qc.arrays["nuse_median"].idxmax()]
            text += (
                f" The least precise is {worst['sample']}, with a median NUSE of "
                f"{worst['nuse_median']:.3f} (1 is typical, and above {NUSE_LIMIT} is poor)."
            )
        yield Finding(text)
    if weak := poorly_fitting_groups(qc.arrays):
        yield Finding(
            f"The arrays of {listed(weak, MOST_LISTED)} fit the probe-level model poorly as a "
            f"group (median NUSE above {NUSE_LIMIT}), so their expression is less precise. Little "
            "or poor RNA, another protocol or a very different tissue does that.",
            warning=True,
        )
    if n < FEWEST_ARRAYS:
        yield Finding(
            f"With only {counted(n, qc.unit)}, quality control cannot single out a bad one: it "
            f"needs at least {FEWEST_ARRAYS} to compare.",
            warning=True,
        )


def _date_findings(qc: QualityTables) -> Iterator[Finding]:
    days, found = qc.scan_dates["day"].nunique(), qc.summary.dates
    if found.confounded:
        how = "the groups were largely scanned at different times"
        if found.apart:
            how = f"no other group was scanned on the days of {listed(found.apart, MOST_LISTED)}"
        yield Finding(
            f"Scan dates are confounded with the groups: {how} ({found.test}). A difference "
            "between groups may be a batch effect, and no normalization can tell the two apart. "
            "With design.batch set to scan_date, groups are compared only within days.",
            warning=True,
        )
    elif qc.summary.confounded_columns:
        columns = listed([f'"{name}"' for name in qc.summary.confounded_columns], MOST_LISTED)
        yield Finding(
            f"Scan dates are confounded with {columns} in the sample sheet. What seems to depend "
            "on that may be a batch effect.",
            warning=True,
        )
    elif days > 1 and found.testable:
        yield Finding(f"The {days:,} scan days are not clearly tied to the groups ({found.test}).")


def _pca_findings(qc: QualityTables) -> Iterator[Finding]:
    if len(qc.summary.variance_shares) < 2:
        return
    links = qc.pca_columns[qc.pca_columns["PC1"] >= STRONG_LINK]
    if len(links):
        # Of columns that do about as well, the simplest says most.
        close = links[links["PC1"] >= links["PC1"].max() - 0.05]["column"]
        classes = {name: len(set(values)) for name, values in qc.summary.categorical.items()}
        name = min(close, key=lambda column: classes.get(column, 2))  # a number counts as two
        yield Finding(
            f"The largest difference among the {qc.unit}s ({qc.summary.variance_shares[0]:.0%} of "
            f'the variance) follows "{name}".'
        )
