from celweave.formats.input_record import tabulate_items
from celweave.store.input_record import InputRecordTable
from celweave.workflow.provenance import describe_run

INPUT_RECORD = [] if plan.is_combined else files(InputRecordTable.input_record)


rule provenance:
    output:
        INPUT_RECORD,
        record=out("provenance.json"),
    log:
        logfile("provenance"),
    localrule: True
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=memory(200),
        runtime=runtime(seconds=1),
    params:
        step=step(
            "workflow.steps.provenance:record",
            content=describe_run(plan),
            input_record=tabulate_items(plan.input_record),
        ),
    script:
        "../scripts/step.py"
