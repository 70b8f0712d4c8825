from celweave.qc import resources as qc_needs
from celweave.qc.tables import QualityTables, Samples

QC_TABLES = files(*QualityTables.OF_SAMPLES, *(QualityTables.OF_PROBES if plan.from_cel else ()))
QC_SAMPLES = Samples(
    plan.samples,
    plan.design.groups,
    plan.scan_dates or [None] * len(plan.samples),
    plan.design.categorical,
    plan.design.numeric,
    [v.name for v in (plan.roles.nuisance.block, plan.roles.nuisance.batch) if v],
)


rule qc_section:
    input:
        QC_TABLES,
    output:
        page=page("qc", "samples"),
        figures=report(
            directory(out("qc/figures")), patterns=["{name}.png"], category="Quality control"
        ),
    log:
        logfile("qc_section"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(qc_needs.section_mb(plan)),
        runtime=runtime(seconds=qc_needs.section_seconds(plan)),
    params:
        step=step("qc.steps.section:write_quality_section", method=plan.primary),
    script:
        "../scripts/step.py"


rule qc_tables:
    input:
        QC_TABLES,
