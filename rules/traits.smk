from celweave.adjustment.tables import AdjustmentTables
from celweave.traits import resources as trait_needs
from celweave.traits.tables import TraitTables

GENE_TESTS_SECONDS = trait_needs.gene_seconds(plan.roles, plan.n_genes, len(plan.samples))
GENE_TESTS_THREADS = min(4, threads_for(GENE_TESTS_SECONDS))
GENE_TESTS_MB = trait_needs.table_mb(plan.roles, plan.n_genes)
GENE_MODELS_MB = trait_needs.estimate_gene_models_mb(plan.roles, len(plan.samples))
ADJUST_SECONDS = plan.n_genes * len(plan.samples) / 5e6


if plan.is_adjusted:

    rule adjust:
        input:
            expression=PRIMARY_EXPRESSION,
            gene_info=GENE_INFO,
        output:
            files(*AdjustmentTables.EVIDENCE),
            table=out(AdjustmentTables.values.path),
            stored=NETWORK_EXPRESSION,
        log:
            logfile("adjust"),
        conda:
            "../envs/compute.yaml"
        threads: 1
        resources:
            mem_mb=memory(trait_needs.adjustment_mb(plan.roles, plan.n_genes, len(plan.samples))),
            runtime=runtime(seconds=ADJUST_SECONDS),
        params:
            step=step(
                "adjustment.steps.adjust:write_adjusted",
                adjustment=plan.roles.adjustment,
                label="probeset" if plan.from_cel else "gene",
            ),
        script:
            "../scripts/step.py"


rule gene_traits:
    input:
        expression=PRIMARY_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        files(*TraitTables.ALL),
    log:
        logfile("gene_traits"),
    conda:
        "../envs/compute.yaml"
    threads: GENE_TESTS_THREADS
    resources:
        mem_mb=memory(GENE_TESTS_MB + GENE_MODELS_MB + 100 * GENE_TESTS_THREADS),
        runtime=runtime(seconds=GENE_TESTS_SECONDS),
    params:
        step=step("traits.steps.genes:relate_genes", design=plan.roles),
    script:
        "../scripts/step.py"


rule design_section:
    input:
        rules.gene_traits.output,
        files(*AdjustmentTables.EVIDENCE) if plan.is_adjusted else [],
    output:
        page=page("design", "genes"),
        figures=report(
            directory(out("traits/figures")), patterns=["{name}.png"], category="Design and traits"
        ),
    log:
        logfile("design_section"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(GENE_TESTS_MB),
        runtime=runtime(seconds=GENE_TESTS_SECONDS),
    params:
        step=step("traits.steps.section:write_design_section"),
    script:
        "../scripts/step.py"
