"""What the tests of genes and the adjustment are expected to need."""

from collections.abc import Iterable

from celweave.design.roles import StudyDesign, Variable
from celweave.traits.tables import MOST_LEVELS_LISTED

_BYTES_PER_MODEL_VALUE = 30  # a model holds its samples x columns both dense and sparse
_MISSING_VALUE_TILE_MB = 200  # each gene with a missing value has its own normal equations


def _count_columns(variables: Iterable[Variable | None]) -> int:
    """An upper bound: one for each level or number, and one for missing values."""
    return sum(1 + max(1, len(variable.levels)) for variable in variables if variable)


def _count_nuisance_columns(design: StudyDesign) -> int:
    """The block is absorbed and costs no columns; without a block, the batch is."""
    nuisance = design.nuisance
    return _count_columns([nuisance.block and nuisance.batch, *nuisance.covariates])


def estimate_gene_models_mb(design: StudyDesign, samples: int) -> float:
    """All models are held at once. With a block, each listed level may have its own."""
    model_count = table_rows(design, 1) if design.nuisance.block else len(design.traits)
    column_count = model_count * (2 + _count_nuisance_columns(design))
    column_count += 2 * _count_columns(design.traits)
    return _BYTES_PER_MODEL_VALUE * samples * column_count / 1e6


def estimate_module_tests_mb(design: StudyDesign, genes: int, samples: int) -> float:
    """Standardized genes, and the models and fits of one trait, with a model for each level."""
    model_count = max((_count_columns([trait]) for trait in design.traits), default=0)
    model_bytes = _BYTES_PER_MODEL_VALUE * samples * (3 + _count_nuisance_columns(design))
    return (
        _MISSING_VALUE_TILE_MB
        + (model_count * (model_bytes + 200 * genes) + 15 * genes * samples) / 1e6
    )


def table_rows(design: StudyDesign, genes: int) -> int:
    """At most so many: a factor has one comparison for each level."""
    levels = (len(trait.levels) for trait in design.traits)
    return genes * sum(count if 2 < count <= MOST_LEVELS_LISTED else 1 for count in levels)


def table_mb(design: StudyDesign, genes: int) -> float:
    terms = sum(len(trait.levels) for trait in design.traits)
    return 500 + (600 * table_rows(design, genes) + 40 * genes * terms) / 1e6


def gene_seconds(design: StudyDesign, genes: int, samples: int) -> float:
    return table_rows(design, genes) * (3e-6 + 2e-9 * samples)


def adjustment_mb(design: StudyDesign, genes: int, samples: int) -> float:
    """Some numbers for each gene and level, and a few copies of the most variable genes."""
    variables = [*design.adjustment.removed, *design.adjustment.protected]
    return 500 + 100 * genes * sum(1 + len(v.levels) for v in variables) / 1e6 + 0.2 * samples
