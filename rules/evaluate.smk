from celweave.comparison import plan as evaluation_plan
from celweave.comparison.resources import comparison_needs
from celweave.comparison.tables import ComparisonTables

COMPARISON_NEEDS = comparison_needs(plan)
COMPARED = evaluation_plan.compared_methods(plan)
MEASUREMENTS = [out(ComparisonTables.measurements(method)) for method in COMPARED]


rule evaluate_method:
    input:
        ingested=INGESTED,
        normalized=normalized("{method}"),
        expression=expression("{method}"),
    output:
        measurements=out(ComparisonTables.measurements("{method}")),
    log:
        logfile("evaluate_method/{method}"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(COMPARISON_NEEDS["evaluate_method"].megabytes),
        runtime=runtime(seconds=COMPARISON_NEEDS["evaluate_method"].seconds),
    params:
        step=step(
            "comparison.steps.measure:measure_method",
            setup=evaluation_plan.setup(plan),
            n_probes=plan.n_probes,
        ),
    script:
        "../scripts/step.py"


rule compare_methods:
    input:
        measurements=MEASUREMENTS,
        expression=expression("none"),
    output:
        files(*ComparisonTables.OF_METHODS),
    log:
        logfile("compare_methods"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(COMPARISON_NEEDS["compare_methods"].megabytes),
        runtime=runtime(seconds=COMPARISON_NEEDS["compare_methods"].seconds),
    params:
        step=step(
            "comparison.steps.compare:compare_methods", setup=evaluation_plan.ranking_setup(plan)
        ),
    script:
        "../scripts/step.py"


rule baseline_sensitivity:
    input:
        layout=LAYOUT,
        ingested=INGESTED,
        corrected=CORRECTED,
        normalized=normalized("none"),
        unnormalized=out(ComparisonTables.measurements("none")),
    output:
        files(*ComparisonTables.OF_BASELINES),
    log:
        logfile("baseline_sensitivity"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(COMPARISON_NEEDS["baseline_sensitivity"].parallel_seconds)
    resources:
        mem_mb=memory(COMPARISON_NEEDS["baseline_sensitivity"].megabytes),
        runtime=runtime(seconds=COMPARISON_NEEDS["baseline_sensitivity"].seconds),
    params:
        step=step(
            "comparison.steps.baseline:vary_baseline", setup=evaluation_plan.baseline_setup(plan)
        ),
    script:
        "../scripts/step.py"


rule evaluation_section:
    input:
        files(*ComparisonTables.OF_METHODS, *ComparisonTables.OF_BASELINES),
        files(ComparisonTables.method_scores) if plan.has_enrichment else [],
        MEASUREMENTS,
        expression("none"),
    output:
        page=page("evaluation", "normalization"),
        figures=report(
            directory(out("evaluation/figures")),
            patterns=["{name}.png"],
            category="Normalizations compared",
        ),
    log:
        logfile("evaluation_section"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(COMPARISON_NEEDS["evaluation_section"].megabytes),
        runtime=runtime(seconds=COMPARISON_NEEDS["evaluation_section"].seconds),
    params:
        step=step(
            "comparison.steps.section:write_evaluation_section",
            primary=plan.primary,
            within=plan.config.normalization.within,
            dilution=evaluation_plan.dilution_column(plan.config, plan.design),
            scored=plan.has_enrichment,
        ),
    script:
        "../scripts/step.py"


rule evaluation_tables:
    input:
        rules.compare_methods.output,
        rules.baseline_sensitivity.output,
