"""The explorer's part of the report."""

from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from celweave.explorer.advice import advise, decisions
from celweave.explorer.content import Content
from celweave.explorer.highlights import highlights
from celweave.explorer.stages import Stages, rows_of
from celweave.qc.flags import FEWEST_ARRAYS
from celweave.report.attachments import packed
from celweave.report.exploration import Exploration, Link, address
from celweave.report.run import Run
from celweave.report.section import Finding
from celweave.settings.network import PairSettings
from celweave.store.preparation import Preparation

_TEMPLATES = Path(__file__).with_name("templates")


def explore(
    stages: Stages, expression: Path, gene_info: pd.DataFrame, pairs: PairSettings, run: Run
) -> Exploration:
    """`expression` holds the values that the network saw."""
    qc, advice = stages.qc, _advice(stages)
    content = Content(stages, expression, gene_info, pairs)
    samples = advice.assign(reason=qc.arrays["reason"]).to_dict("list")
    study: dict[str, Any] = content.study | {"samples": samples, "adjusted": run.adjusted}
    table = Link("Samples", address("samples"))
    views = {"Genes": [Link("Find a gene", address("genes"))], "Samples": [table]}
    if study["traits"]:
        views["Genes"].append(Link("Traits", address("traits")))
    if study["sets"]["module"]["list"]:
        views["Modules"] = [Link("Map of modules", address("modules"))]
    verdicts = decisions(advice, qc.unit) if len(advice) >= FEWEST_ARRAYS else []
    to_do = [(verdict, table) for verdict in verdicts]
    if run.preparation:
        to_do.append((_on_normalization(run.preparation), Link("Methods", address("methods"))))
    scripts = [path.read_text(encoding="utf-8") for path in sorted(_TEMPLATES.glob("*.js"))]
    return Exploration(
        decisions=to_do,
        highlights=highlights(stages, pairs.fdr),
        remedy=_remedy(stages, gene_info),
        views=views,
        limits=content.limits,
        study=packed(orjson.dumps(study, option=orjson.OPT_SERIALIZE_NUMPY)),
        values=content.values,
        script="\n".join([*scripts, "startExplorer();"]),
    )


def _on_normalization(done: Preparation) -> Finding:
    """For a matrix. With CEL files, the comparison of methods decides."""
    if done.quantiles:
        text = "The values as analysed are in expression/matrix.tsv."
        return Finding(text, decision="Use the quantile-normalized values")
    if done.disagreement:
        text = "The samples' distributions differ. Set matrix.normalization to auto, and run again."
        return Finding(text, warning=True, decision="Normalize by quantiles")
    if done.size_factors:
        text = "Size factors evened out the samples' depth and composition."
        return Finding(text, decision="Use the values as normalized here")
    text = "None was applied here. Quality control shows the samples' distributions."
    return Finding(text, decision="Keep the matrix's own normalization")


def _remedy(stages: Stages, gene_info: pd.DataFrame) -> str:
    remedies = []
    if not gene_info["symbol"].any():
        remedies.append("For gene symbols, run again with --annotation.")
    if stages.network.has("modules") and not stages.enrichment.has("enrichment"):
        remedies.append("To learn what each module is, add --gene-sets go.")
    return " ".join(remedies)


def _advice(stages: Stages) -> pd.DataFrame:
    blamed = rows_of(stages.correlation, "flagged_arrays")
    suspects = list(blamed["sample"][blamed["suspect"]]) if len(blamed) else []
    named = rows_of(stages.network, "modules").get("subgroup_samples", [])
    subgroups = [names.split("; ") for names in named if names]
    return advise(stages.qc.arrays, stages.qc.summary.categorical, suspects, subgroups)
