"""Completes the input record with the role that each sheet column has in the design."""

from collections.abc import Iterable
from dataclasses import replace

from celweave.design.roles import StudyDesign
from celweave.formats.input_record import EXCLUDED, LEVEL, SHEET_COLUMN, InputItem
from celweave.settings.run import Settings


def assign_roles(
    items: Iterable[InputItem], design: StudyDesign, config: Settings
) -> list[InputItem]:
    """Give each sheet column its final role, and follow it with its levels."""
    nuisance = design.nuisance
    roles = {
        config.normalization.within: "normalization groups",
        config.network.compare_by: "conditions",
    }
    roles |= {v.name: "categorical trait" if v.levels else "numeric trait" for v in design.traits}
    roles |= {variable.name: "covariate" for variable in nuisance.covariates}
    roles |= {nuisance.batch.name: "batch"} if nuisance.batch else {}
    roles |= {nuisance.block.name: "block"} if nuisance.block else {}
    levels = {variable.name: variable.levels for variable in [*design.traits, *nuisance.variables]}
    result = []
    for item in items:
        if item.kind == SHEET_COLUMN and item.name in roles:
            result.append(replace(item, role=roles[item.name], reason=""))
            result += [InputItem(LEVEL, x, LEVEL, "", item.name) for x in levels.get(item.name, [])]
        elif item.kind == SHEET_COLUMN and item.name in design.untested:
            result.append(replace(item, role=EXCLUDED, reason=design.untested[item.name]))
        else:
            result.append(item)
    return result
