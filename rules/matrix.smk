# A matrix's values were prepared while its input was checked.
from celweave.expression.tables import ExpressionTables


rule matrix_table:
    input:
        matrix=PRIMARY_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        table=out(ExpressionTables.exported("matrix")),
    log:
        logfile("matrix_table"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(400),
        runtime=runtime(seconds=1e-7 * plan.n_genes * len(plan.samples)),
    params:
        step=step("expression.steps.expression_table:export", header="gene"),
    script:
        "../scripts/step.py"


rule qc_matrix:
    input:
        expression=PRIMARY_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        QC_TABLES,
    log:
        logfile("qc_matrix"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(qc_needs.matrix_mb(plan)),
        runtime=runtime(seconds=qc_needs.tables_seconds(plan)),
    params:
        step=step("qc.steps.matrix:write_tables", samples=QC_SAMPLES, prepared=plan.sample_measures),
    script:
        "../scripts/step.py"
