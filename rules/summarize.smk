rule summarize:
    input:
        layout=LAYOUT,
        ingested=INGESTED,
        normalized=normalized("{method}"),
    output:
        part=temp(work("summarized/{method}.{block}.h5")),
    log:
        logfile("summarize/{method}.{block}"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(EXPRESSION_NEEDS["summarize"].parallel_seconds)
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["summarize"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["summarize"].seconds),
    params:
        step=step(
            "expression.steps.summarize:summarize",
            probesets=lambda w: plan.probeset_blocks[int(w.block)],
        ),
    script:
        "../scripts/step.py"


rule expression_matrix:
    input:
        parts=[
            work(f"summarized/{{method}}.{block}.h5") for block in range(len(plan.probeset_blocks))
        ],
    output:
        matrix=expression("{method}"),
    log:
        logfile("expression_matrix/{method}"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["expression_matrix"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["expression_matrix"].seconds),
    params:
        step=step("expression.steps.expression_table:join", samples=plan.samples),
    script:
        "../scripts/step.py"


rule expression_table:
    input:
        matrix=expression("{method}"),
        gene_info=GENE_INFO,
    output:
        table=out(ExpressionTables.exported("{method}")),
    log:
        logfile("expression_table/{method}"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["expression_table"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["expression_table"].seconds),
    params:
        step=step("expression.steps.expression_table:export"),
    script:
        "../scripts/step.py"


rule gene_table:
    input:
        expression=PRIMARY_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        table=out(ExpressionTables.genes.path),
    log:
        logfile("gene_table"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["gene_table"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["gene_table"].seconds),
    params:
        step=step("expression.steps.gene_table:collapse"),
    script:
        "../scripts/step.py"
