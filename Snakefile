# celweave: from Affymetrix CEL files to a robust gene co-expression network.


include: "rules/common.smk"
include: "rules/provenance.smk"


if not plan.is_combined:

    include: "rules/qc.smk"


if plan.from_cel:

    include: "rules/ingest.smk"
    include: "rules/background.smk"
    include: "rules/normalize.smk"
    include: "rules/summarize.smk"
    include: "rules/qc_probes.smk"
    include: "rules/evaluate.smk"

elif not plan.is_combined:

    include: "rules/matrix.smk"


if plan.has_design:

    include: "rules/traits.smk"


if plan.has_network:

    include: "rules/network.smk"
    include: "rules/correlate.smk"
    include: "rules/breakdown.smk"


if plan.has_enrichment:

    include: "rules/enrichment.smk"


if plan.members:

    include: "rules/combine.smk"


include: "rules/targets.smk"
include: "rules/combined_report.smk" if plan.is_combined else "rules/report.smk"


# The default target, as the first rule of this file. `default_target: True` would also override
# the default target of a workflow that imports this one as a module.
rule all:
    input:
        rules.until_expression.input,
        rules.until_qc.input,
        rules.until_evaluation.input,
        rules.until_network.input,
        rules.report.output,
