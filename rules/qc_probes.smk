rule qc_model:
    input:
        layout=LAYOUT,
        ingested=INGESTED,
        normalized=normalized(plan.primary),
    output:
        part=temp(work("qc/model/{block}.h5")),
    log:
        logfile("qc_model/{block}"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(qc_needs.model_seconds(plan))
    resources:
        mem_mb=memory(qc_needs.model_mb(plan)),
        runtime=runtime(seconds=qc_needs.model_seconds(plan)),
    params:
        step=step(
            "qc.steps.model:fit_model", probesets=lambda w: plan.probeset_blocks[int(w.block)]
        ),
    script:
        "../scripts/step.py"


rule qc_measures:
    input:
        layout=LAYOUT,
        ingested=INGESTED,
        normalized=normalized(plan.primary),
        model=[work(f"qc/model/{block}.h5") for block in range(len(plan.probeset_blocks))],
    output:
        measures=work("qc/measures.h5"),
    log:
        logfile("qc_measures"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(qc_needs.measures_seconds(plan))
    resources:
        mem_mb=memory(qc_needs.measures_mb(plan)),
        runtime=runtime(seconds=qc_needs.measures_seconds(plan)),
    params:
        step=step(
            "qc.steps.measures:measure_arrays",
            method=plan.primary,
            values_at_once=qc_needs.values_at_once(plan),
        ),
    script:
        "../scripts/step.py"


rule qc_flags:
    input:
        measures=rules.qc_measures.output.measures,
        expression=PRIMARY_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        QC_TABLES,
    log:
        logfile("qc_flags"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(qc_needs.tables_mb(plan)),
        runtime=runtime(seconds=qc_needs.tables_seconds(plan)),
    params:
        step=step("qc.steps.flags:write_tables", samples=QC_SAMPLES),
    script:
        "../scripts/step.py"
