from celweave.correlation.resources import CorrelationPlan
from celweave.correlation.tables import CorrelationTables, Measure

MEASURE = Measure(plan.config.network.correlation, plan.config.network.breakdown)
CORRELATION = CorrelationPlan(
    plan.network_genes, len(plan.samples), plan.config.network, plan.config.blocks.pairs
)
GPU_ENV = "gpu-cu12" if plan.config.conda_cuda == 12 else "gpu"
SHARES = range(CORRELATION.shares)
SHARE_THREADS = threads_for(CORRELATION.share_seconds)
MATRIX_THREADS = 1 if SHARES else threads_for(CORRELATION.matrix_seconds)
FLAG_THREADS = threads_for(CORRELATION.flagging_seconds)


rule correlate_share:
    input:
        chosen=work("network/genes.h5"),
    output:
        temp(work("network/correlation/{block}.json")),
        part=temp(work("network/correlation/{block}.h5")),
    log:
        logfile("correlate_share/{block}"),
    priority: LONGEST_CHAIN
    conda:
        "../envs/compute.yaml"
    threads: SHARE_THREADS
    resources:
        mem_mb=memory(CORRELATION.megabytes(SHARE_THREADS)),
        runtime=runtime(seconds=CORRELATION.share_seconds),
    params:
        step=step(
            "correlation.steps.correlate:correlate_share",
            share=lambda w: int(w.block),
            shares=len(SHARES),
            measure=MEASURE,
        ),
    script:
        "../scripts/step.py"


rule correlate:
    input:
        [work(f"network/correlation/{block}.json") for block in SHARES],
        parts=[work(f"network/correlation/{block}.h5") for block in SHARES],
        chosen=work("network/genes.h5"),
        gene_info=GENE_INFO,
    output:
        files(CorrelationTables.stored, CorrelationTables.origin, *CorrelationTables.UNUSUAL),
    log:
        logfile("correlate"),
    priority: LONGEST_CHAIN
    conda:
        f"../envs/{GPU_ENV if CORRELATION.on_gpu else 'compute'}.yaml"
    threads: MATRIX_THREADS
    resources:
        **CORRELATION.gpu_resources,
        mem_mb=memory(CORRELATION.megabytes(MATRIX_THREADS, CORRELATION.on_gpu)),
        runtime=runtime(seconds=CORRELATION.matrix_seconds),
    params:
        step=step(
            "correlation.steps.correlate:correlate",
            measure=MEASURE,
            device=plan.config.network.device,
        ),
    script:
        "../scripts/step.py"


rule flag_pairs:
    input:
        files(CorrelationTables.stored, CorrelationTables.summary),
        chosen=work("network/genes.h5"),
        gene_info=GENE_INFO,
    output:
        files(*CorrelationTables.FLAGGED),
    log:
        logfile("flag_pairs"),
    conda:
        "../envs/compute.yaml"
    threads: FLAG_THREADS
    resources:
        mem_mb=memory(CORRELATION.megabytes(FLAG_THREADS)),
        runtime=runtime(seconds=CORRELATION.flagging_seconds),
    params:
        step=step(
            "correlation.steps.flag_pairs:flag_pairs",
            threshold=plan.config.network.flag_difference,
        ),
    script:
        "../scripts/step.py"
