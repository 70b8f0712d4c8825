from celweave.expression.tables import Arrangement, Normalization
from celweave.settings.methods import METHODS

ARRANGEMENT = Arrangement(plan.places, plan.batches)


rule invariant_set:
    input:
        ingested=INGESTED,
        corrected=CORRECTED,
    output:
        subsets=work("invariant_set.h5"),
    log:
        logfile("invariant_set"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(EXPRESSION_NEEDS["invariant_set"].parallel_seconds)
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["invariant_set"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["invariant_set"].seconds),
    params:
        step=step("expression.steps.invariant_set:choose", samples=ARRANGEMENT),
    script:
        "../scripts/step.py"


rule normalize:
    input:
        layout=LAYOUT,
        ingested=INGESTED,
        corrected=CORRECTED,
        subsets=lambda w: [work("invariant_set.h5")] if METHODS[w.method].uses_subset else [],
    output:
        normalized=normalized("{method}"),
    log:
        logfile("normalize/{method}"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(EXPRESSION_NEEDS["normalize"].parallel_seconds)
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["normalize"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["normalize"].seconds),
    params:
        step=step(
            "expression.steps.normalize:normalize",
            samples=ARRANGEMENT,
            settings=lambda w: Normalization.of(w.method, plan.config.normalization, plan.samples),
        ),
    script:
        "../scripts/step.py"
