from celweave.explorer.resources import report_mb
from celweave.settings.network import PairSettings
from celweave.workflow import report_plan


rule report:
    input:
        QC_TABLES,
        INPUT_RECORD,
        rules.until_evaluation.input,
        rules.until_network.input,
        pages=[page(name, topic) for name, topic in PAGES.items()],
        provenance=out("provenance.json"),
        expression=NETWORK_EXPRESSION,
        gene_info=GENE_INFO,
    output:
        html=report(out("report.html"), category="Report"),
        methods=report(out("methods.md"), category="Report"),
    log:
        logfile("report"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(report_mb(plan) + ENRICHMENT_TABLE_MB),
        runtime=runtime(seconds=60),
    params:
        step=step(
            "workflow.steps.report:write_report",
            run=report_plan.run_facts(plan),
            topics=PAGES,
            pairs=plan.config.network.only(PairSettings),
        ),
    script:
        "../scripts/step.py"
