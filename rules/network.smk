from celweave.correlation.tables import CorrelationTables
from celweave.network import resources as network_needs
from celweave.network.tables import NetworkTables
from celweave.qc.tables import QualityTables
from celweave.settings import network as subsets
from celweave.traits.resources import estimate_module_tests_mb

NETWORK = plan.config.network
NETWORK_SIZE = (plan.network_genes, len(plan.samples))
EDGES_SECONDS = network_needs.edges_seconds(*NETWORK_SIZE)
MODULES_SECONDS = network_needs.modules_seconds(plan.network_genes, NETWORK.holds_matrix)
EDGE_LIST_MB = plan.network_genes * NETWORK.edges_per_gene / 1000
STABILITY_GENES = min(plan.config.evaluation.stability_genes, plan.network_genes)
STABILITY_SIZE = (STABILITY_GENES, len(plan.samples), len(plan.methods))
STABILITY_SECONDS = network_needs.stability_seconds(*STABILITY_SIZE)
MOST_THREADS = network_needs.most_threads(plan.network_genes)
EDGES_THREADS = min(threads_for(EDGES_SECONDS), MOST_THREADS)
MODULES_THREADS = threads_for(MODULES_SECONDS)
if not NETWORK.holds_matrix:
    MODULES_THREADS = min(MODULES_THREADS, MOST_THREADS)


rule network_genes:
    input:
        expression=NETWORK_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        files(*NetworkTables.GENES),
    log:
        logfile("network_genes"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(network_needs.estimate_genes_mb(*NETWORK_SIZE, plan.n_genes)),
        runtime=runtime(seconds=30),
    params:
        step=step(
            "network.steps.genes:choose_genes",
            settings=NETWORK.only(subsets.GeneSettings),
            background=plan.preparation and plan.preparation.background,
        ),
    script:
        "../scripts/step.py"


rule network_edges:
    input:
        files(*NetworkTables.GENES, CorrelationTables.stored),
    output:
        files(*NetworkTables.EDGES),
    log:
        logfile("network_edges"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: EDGES_THREADS
    resources:
        mem_mb=memory(network_needs.estimate_edges_mb(*NETWORK_SIZE, EDGES_THREADS) + EDGE_LIST_MB),
        runtime=runtime(seconds=EDGES_SECONDS),
    params:
        step=step(
            "network.steps.edges:find_edges",
            settings=NETWORK.only(subsets.EdgeSettings),
            dependence=plan.roles.dependence,
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"


rule network_modules:
    input:
        files(NetworkTables.chosen, CorrelationTables.stored),
    output:
        files(*NetworkTables.module_parts(NETWORK.method)),
    log:
        logfile("network_modules"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: MODULES_THREADS
    resources:
        mem_mb=memory(
            network_needs.modules_mb(*NETWORK_SIZE, NETWORK.holds_matrix, MODULES_THREADS)
        ),
        runtime=runtime(seconds=MODULES_SECONDS),
    params:
        step=step(
            "network.steps.modules:build_modules",
            settings=NETWORK.only(subsets.ModuleSettings),
            dependence=plan.roles.dependence,
        ),
    script:
        "../scripts/step.py"


rule network_traits:
    input:
        files(NetworkTables.genes, *NetworkTables.MODULES),
        expression=PRIMARY_EXPRESSION,
    output:
        files(*NetworkTables.TRAITS),
    log:
        logfile("network_traits"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(
            network_needs.streaming_mb(*NETWORK_SIZE)
            + estimate_module_tests_mb(plan.roles, *NETWORK_SIZE)
        ),
        runtime=runtime(seconds=20),
    params:
        step=step(
            "network.steps.traits:relate_traits",
            design=plan.roles,
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"


rule network_export:
    input:
        files(*NetworkTables.GENES, *NetworkTables.EDGES, *NetworkTables.MODULES),
        files(QualityTables.arrays) if plan.from_cel else [],
        files(NetworkTables.enrichment) if plan.has_enrichment else [],
    output:
        files(*NetworkTables.NODES),
        graphml=out("network/network.graphml"),
        cytoscape=out("network/network.cyjs"),
        xgmml=out("network/network.xgmml"),
    log:
        logfile("network_export"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(
            network_needs.streaming_mb(*NETWORK_SIZE) + EDGE_LIST_MB + ENRICHMENT_TABLE_MB
        ),
        runtime=runtime(seconds=20),
    params:
        step=step(
            "network.steps.export:export_network",
            numeric=plan.roles.numeric,
            categorical=plan.roles.categorical,
            measures=plan.sample_measures,
            from_cel=plan.from_cel,
            enriched=plan.has_enrichment,
        ),
    script:
        "../scripts/step.py"


rule network_tables:
    input:
        rules.network_genes.output,
        rules.network_edges.output,
        rules.network_modules.output,
        rules.network_export.output,
        rules.network_traits.output,


rule network_stability:
    input:
        files(NetworkTables.genes),
        expressions=[expression(method) for method in plan.methods],
    output:
        files(*NetworkTables.STABILITY),
    log:
        logfile("network_stability"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: min(max(1, len(plan.methods)), threads_for(STABILITY_SECONDS))
    resources:
        mem_mb=memory(network_needs.stability_mb(*STABILITY_SIZE)),
        runtime=runtime(seconds=STABILITY_SECONDS),
    params:
        step=step(
            "network.steps.stability:compare_networks",
            settings=subsets.StabilitySettings(
                plan.methods,
                plan.primary,
                STABILITY_GENES,
                NETWORK.only(subsets.PairSettings),
                NETWORK.only(subsets.ModuleSettings),
                plan.config.seed,
            ),
            adjustment=plan.roles.adjustment,
            dependence=plan.roles.dependence,
        ),
    script:
        "../scripts/step.py"


rule network_section:
    input:
        files(CorrelationTables.stored),
        rules.network_tables.input,
        rules.network_stability.output if plan.from_cel else [],
    output:
        page=page("network", "modules"),
        figures=report(
            directory(out("network/figures")), patterns=["{name}.png"], category="Network"
        ),
    log:
        logfile("network_section"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(500 + EDGE_LIST_MB),
        runtime=runtime(seconds=30),
    params:
        step=step(
            "network.steps.section:write_network_section",
            settings=NETWORK.only(subsets.BuildSettings),
            design=plan.roles,
        ),
    script:
        "../scripts/step.py"
