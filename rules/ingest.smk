from celweave.expression.resources import expression_needs

EXPRESSION_NEEDS = expression_needs(plan)


rule ingest:
    """The CEL files' checksums decide on a re-run, not their dates or places."""
    input:
        layout=LAYOUT,
    output:
        block=work("ingested/{block}.h5"),
    log:
        logfile("ingest/{block}"),
    conda:
        "../envs/compute.yaml"
    # Every other job waits for these, so even a small study reads on several threads.
    threads: max(4, threads_for(EXPRESSION_NEEDS["ingest"].parallel_seconds))
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["ingest"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["ingest"].seconds),
    params:
        step=step(
            "expression.steps.ingest:ingest", checksums=lambda w: plan.block_checksums(w.block)
        ),
        files=block_files,
    script:
        "../scripts/step.py"
