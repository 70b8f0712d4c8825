from celweave.workflow import report_plan


rule report:
    input:
        rules.combined_tables.input,
        page=rules.combined_section.output.page,
        provenance=out("provenance.json"),
    output:
        html=report(out("report.html"), category="Report"),
        methods=report(out("methods.md"), category="Report"),
    log:
        logfile("report"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=runtime(seconds=20),
    params:
        step=step("combination.steps.report:write_report", cover=report_plan.combined_cover(plan)),
    script:
        "../scripts/step.py"
