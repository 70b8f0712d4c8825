from celweave.enrichment import resources as enrichment_needs
from celweave.enrichment.tables import EnrichmentTables
from celweave.network.tables import NetworkTables

SCORED_SIZE = (plan.network_genes, len(plan.samples))
SCORING_SECONDS = enrichment_needs.methods_seconds(*SCORED_SIZE, len(plan.methods))


rule enrichment:
    input:
        files(NetworkTables.genes, NetworkTables.edges, NetworkTables.module_summary),
        gene_sets=GENE_SETS,
    output:
        files(*EnrichmentTables.ENRICHMENT),
    log:
        logfile("enrichment"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(
            enrichment_needs.enrichment_mb(plan.network_genes, plan.config.network.edges_per_gene)
            + GENE_SETS_MB
        ),
        runtime=runtime(seconds=20),
    params:
        step=step("network.steps.enrichment:find_gene_sets", seed=plan.config.seed),
    script:
        "../scripts/step.py"


rule score_methods:
    input:
        files(NetworkTables.chosen),
        gene_sets=GENE_SETS,
        expressions=[expression(method) for method in plan.methods],
    output:
        files(EnrichmentTables.method_scores),
    log:
        logfile("score_methods"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(SCORING_SECONDS)
    resources:
        mem_mb=memory(enrichment_needs.methods_mb(*SCORED_SIZE) + GENE_SETS_MB),
        runtime=runtime(seconds=SCORING_SECONDS),
    params:
        step=step(
            "network.steps.method_scores:score_methods",
            methods=plan.methods,
            estimator=plan.config.network.correlation,
            breakdown=plan.config.network.breakdown,
            adjustment=plan.roles.adjustment,
        ),
    script:
        "../scripts/step.py"


rule enrichment_section:
    input:
        rules.enrichment.output,
        modules=out(NetworkTables.modules.path),
    output:
        page=page("enrichment", "modules"),
        figures=report(
            directory(out("network/enrichment_figures")),
            patterns=["{name}.png"],
            category="Gene sets",
        ),
    log:
        logfile("enrichment_section"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(500 + ENRICHMENT_TABLE_MB),
        runtime=runtime(seconds=10),
    params:
        step=step("enrichment.steps.section:write_enrichment_section"),
    script:
        "../scripts/step.py"
