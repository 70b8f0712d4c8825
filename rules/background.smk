rule background:
    input:
        block=work("ingested/{block}.h5"),
    output:
        corrected=work("corrected/{block}.h5"),
    log:
        logfile("background/{block}"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(EXPRESSION_NEEDS["background"].parallel_seconds)
    resources:
        mem_mb=memory(EXPRESSION_NEEDS["background"].megabytes),
        runtime=runtime(seconds=EXPRESSION_NEEDS["background"].seconds),
    params:
        step=step("expression.steps.background:correct"),
        files=block_files,
    script:
        "../scripts/step.py"
