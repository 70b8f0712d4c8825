from celweave.breakdown.tables import BreakdownTables
from celweave.correlation.tables import CorrelationTables
from celweave.network.tables import NetworkTables
from celweave.workflow import report_plan


rule breakdown_study:
    output:
        files(*BreakdownTables.SIMULATED),
    log:
        logfile("breakdown_study"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(plan.config.evaluation.study_repetitions / 300)
    resources:
        mem_mb=memory(400 + plan.config.evaluation.study_repetitions / 5),
        runtime=runtime(seconds=plan.config.evaluation.study_repetitions / 50),
    params:
        step=step(
            "breakdown.steps.study:run_study",
            samples=len(plan.samples),
            breakdown=plan.config.network.breakdown,
            repetitions=plan.config.evaluation.study_repetitions,
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"


rule biweight_section:
    input:
        files(*CorrelationTables.UNUSUAL, *CorrelationTables.FLAGGED, *BreakdownTables.SIMULATED),
        chosen=work("network/genes.h5"),
        nodes=out(NetworkTables.nodes.path),
        modules=out(NetworkTables.modules.path),
    output:
        files(BreakdownTables.advice),
        page=page("biweight", "correlation"),
        figures=report(
            directory(out("network/biweight_figures")),
            patterns=["{name}.png"],
            category="Robust correlation",
        ),
    log:
        logfile("biweight_section"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(500 + len(plan.samples) / 8),
        runtime=runtime(seconds=20),
    params:
        step=step(
            "breakdown.steps.section:write_biweight_section",
            group=report_plan.smallest_group(plan),
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"
