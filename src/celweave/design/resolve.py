"""From the sample sheet and the settings to the design of the study."""

from collections.abc import Sequence

import numpy as np

from celweave.design import columns, words
from celweave.design.confounding import association, separable, share_left
from celweave.design.models import Models, Stratum
from celweave.design.named import Sheet, is_technical, repeats
from celweave.design.roles import Adjustment, Dependence, Nuisance, StudyDesign, Variable
from celweave.errors import InputError, Problems, did_you_mean
from celweave.formats.design import Design
from celweave.settings.design import AUTO, NONE, DesignSettings

MOST_LEVELS = 100  # of a trait


def resolve_design(
    described: Design, settings: DesignSettings, scan_dates: Sequence[str | None] = ()
) -> StudyDesign:
    """`described` holds the included samples. Every mistake in the settings is raised at once."""
    sheet, samples = Sheet(described, settings.reference), len(described.samples)
    days = [date and date[:10] for date in scan_dates]
    nuisance, chosen, notes = _roles(sheet, settings, days)
    models = Models(nuisance, samples)
    taken = [variable.name for variable in nuisance.variables]
    candidates = [variable for variable in sheet.variables() if variable.name not in taken]
    untested = {v.name: reason for v in candidates if (reason := _get_untestable_reason(v))}
    traits = [variable for variable in candidates if variable.name not in untested]
    strata = {trait.name: _strata(trait, models) for trait in traits}

    factors = [trait for trait in traits if trait.levels and not is_technical(trait.name)]
    factors = [trait for trait in factors if not _names_subjects(trait, models)]
    if chosen is None:
        group = None if sheet.group in taken else sheet.group
        chosen = [sheet.variable(group)] if group else _simplest(factors, samples)
    chosen = [variable for variable in chosen if len(set(variable.values) - {None}) > 1]
    adjustment, warnings = _adjustment(nuisance, chosen, samples)
    confounded = [trait.name for trait in traits if not strata[trait.name]]
    warnings += words.untested(confounded, nuisance)
    untested |= dict.fromkeys(confounded, f"confounded with {words.names(nuisance.variables)}")
    tested = [trait for trait in factors if strata[trait.name]]
    unused = [trait for trait in traits if trait.levels and "batch" in trait.name.casefold()]
    for batch in filter(None, [nuisance.batch, *unused]):
        ties = {trait.name: association(batch.values, trait.values) for trait in tested}
        warnings += words.unbalanced(batch, ties, allowed_for=batch is nuisance.batch)
    return StudyDesign(
        [trait for trait in traits if strata[trait.name]],
        nuisance,
        adjustment,
        _dependence(nuisance.block, adjustment, samples),
        words.statement(nuisance, adjustment, strata) + notes,
        warnings,
        untested,
    )


def _roles(
    sheet: Sheet, settings: DesignSettings, days: list[str | None]
) -> tuple[Nuisance, list[Variable] | None, list[str]]:
    """The nuisance; what the user protects, if they say; and notes on columns with no effect."""
    problems, notes = Problems(), []
    named = [settings.block, settings.batch, *settings.covariates, *settings.protect]
    block = batch = None
    with problems.collect():
        block = sheet.block(settings.block, named)
    with problems.collect():
        batch = sheet.batch(settings.batch, named, days)
    listed: dict[str, dict[str, Variable]] = {"covariates": {}, "protect": {}}
    for key, found in listed.items():
        for name in getattr(settings, key):
            if name not in (AUTO, NONE):
                with problems.collect():
                    variable = sheet.variable(sheet.find(key, name))
                    found[variable.name] = variable
    covariates, protected = (list(found.values()) for found in listed.values())
    _check(
        sheet,
        settings,
        {"block": [block], "batch": [batch], "covariates": covariates, "protect": protected},
        problems,
    )
    problems.raise_any()

    if block and not repeats(block):
        notes.append(f'No value of "{block.name}" repeats, so there is no block.')
        block = None
    constant = [v for v in (batch, *covariates) if v and len(set(v.values)) < 2]
    notes += [
        f'All samples have the same "{v.name}": there is nothing to remove.' for v in constant
    ]
    varying = [covariate for covariate in covariates if covariate not in constant]
    nuisance = Nuisance(block, None if batch in constant else batch, varying)
    return nuisance, None if settings.protect == [AUTO] else protected, notes


def _check(
    sheet: Sheet,
    settings: DesignSettings,
    given: dict[str, Sequence[Variable | None]],
    problems: Problems,
) -> None:
    """`given` has the columns that each setting names."""
    roles: dict[str, str] = {}
    for key, variables in given.items():
        for variable in filter(None, variables):
            if (other := roles.setdefault(variable.name, key)) != key:
                cause = f"{variable.name!r} is also named in design.{other}"
                problems.add(InputError(f"design.{key}", cause, "Give each column one role."))
            if key != "block" and len(variable.levels) > 1 and not repeats(variable):
                cause = f"every sample has a {variable.name!r} of its own"
                remedy = "Name a column of measurements, or of labels that samples share."
                problems.add(InputError(f"design.{key}", cause, remedy))
    levels = {level for variable in sheet.variables() for level in variable.levels}
    for name in settings.reference:
        if name.casefold() not in map(str.casefold, levels):
            cause = f"no column of the sample sheet has the level {name!r}"
            remedy = f"{did_you_mean(name, levels)}Correct the setting."
            problems.add(InputError("design.reference", cause, remedy))


def _get_untestable_reason(variable: Variable) -> str:
    """Why the column cannot be a trait in any design; blank if it can."""
    observed = [value for value in variable.values if value is not None]
    if len(set(observed)) < 2:
        has_blanks = len(observed) < len(variable.values)
        return "it has only one value" + "; label its missing cells to compare them" * has_blanks
    if len(observed) < 3:
        return "fewer than 3 samples have a value"
    if len(variable.levels) > MOST_LEVELS:
        return f"over {MOST_LEVELS} levels"
    return "under 2 samples a level on average" if len(observed) < 2 * len(variable.levels) else ""


def _names_subjects(trait: Variable, models: Models) -> bool:
    """Whether the labels mostly name single subjects, as a second identifier does."""
    terms = columns.terms(trait)
    subjects = set(models.groups[np.isfinite(terms[:, 0])])
    return models.stratum(terms) is Stratum.BETWEEN and 2 * len(trait.levels) > len(subjects)


def _strata(trait: Variable, models: Models) -> list[Stratum]:
    """How the trait is tested; empty if it cannot be."""
    return [] if _names_subjects(trait, models) else list(models.overall(columns.terms(trait)))


def _simplest(factors: list[Variable], samples: int) -> list[Variable]:
    """Those of fewest levels. A sheet of many columns must leave samples to judge a batch by."""
    by_size = sorted(factors, key=lambda trait: len(trait.levels))
    spent = np.cumsum([len(trait.levels) - 1 for trait in by_size])
    affordable = by_size[: np.count_nonzero(spent <= samples / 2)]
    return [trait for trait in factors if trait in affordable]


def _adjustment(
    nuisance: Nuisance, protected: list[Variable], samples: int
) -> tuple[Adjustment, list[str]]:
    """What can be removed without the protected effects, and warnings on what cannot."""
    removed: list[Variable] = []
    warnings: list[str] = []
    for variable in filter(None, [nuisance.batch, *nuisance.covariates]):
        if separable(protected, [*removed, variable], samples):
            removed.append(variable)
        else:
            twins = [kept for kept in protected if not separable([kept], [variable], samples)]
            warnings.append(words.left_in(variable, nuisance, twins or protected))
    if not removed:
        return Adjustment(), warnings
    batch = nuisance.batch if nuisance.batch in removed else None
    return Adjustment(batch, [v for v in removed if v is not batch], protected), warnings


def _dependence(block: Variable | None, adjustment: Adjustment, samples: int) -> Dependence:
    kept, gone = (columns.filled(v, samples) for v in (adjustment.protected, adjustment.removed))
    share = share_left(kept, gone) if adjustment.removed else 1.0
    if block is None:
        return Dependence([], share, adjustment.removed)
    subjects = columns.subjects(block)
    first = np.unique(subjects, return_index=True)[1]
    # What is fixed for each subject is paid for in subjects, of which there are fewer.
    kept, gone = (m[first][:, (m == m[first][subjects]).all(axis=0)] for m in (kept, gone))
    # If that is all that subjects differ in, nothing of their differences is left to pay for.
    if 0 < columns.basis(gone).shape[1] < len(first) - 1:
        share = min(share, share_left(kept, gone))
    return Dependence(subjects.tolist(), share, adjustment.removed)
