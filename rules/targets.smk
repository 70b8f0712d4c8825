# Each target names only what its stage needs.
PROVENANCE = rules.provenance.output


rule until_expression:
    input:
        PROVENANCE,
        [out(f"expression/{method}.tsv") for method in plan.methods],
        [out("expression/genes.tsv")] if plan.from_cel and plan.has_symbols else [],
        [] if plan.from_cel or plan.is_combined else rules.matrix_table.output,
        results(rules.adjust.output) if plan.is_adjusted else [],


rule until_qc:
    input:
        PROVENANCE,
        [] if plan.is_combined else results(rules.qc_tables.input),


rule until_evaluation:
    input:
        PROVENANCE,
        results(rules.evaluation_tables.input) if plan.from_cel else [],
        results(rules.breakdown_study.output) if plan.has_network else [],
        rules.network_stability.output if plan.has_network and plan.from_cel else [],
        rules.score_methods.output if plan.has_enrichment and plan.from_cel else [],


rule until_traits:
    input:
        PROVENANCE,
        rules.gene_traits.output if plan.has_design else [],


rule until_network:
    input:
        rules.until_traits.input,
        results(rules.network_tables.input) if plan.has_network else [],
        results(rules.enrichment.output) if plan.has_enrichment else [],
        results([*rules.correlate.output, *rules.flag_pairs.output]) if plan.has_network else [],
        rules.combined_tables.input if plan.members else [],
