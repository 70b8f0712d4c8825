#!/usr/bin/env bash
# Packs a small simulated study with the results that the installed celweave writes for it.
# Usage, in an environment with the release to record: write_folder.sh tests/store/version1
set -euo pipefail
archive=$(realpath "$1")/simulated-project.tar.xz
cd "$(mktemp -d)"
python -c 'from pathlib import Path; from celweave.simulate.study import simulate_study
simulate_study(Path(), n_arrays=12, n_probesets=120, faults={})'
cat >config.yaml <<YAML
source: cel
layout: layout.tsv
samples: samples.tsv
annotation: annotation.tsv
normalization: {methods: quantile}
evaluation: {study_repetitions: 20}
network: {min_module_size: 5, fdr: 0.5}
YAML
# Every table, without the figures and the report, which are large.
for stage in expression qc evaluation network; do
    celweave run --config config.yaml --until "$stage"
done
tar --create --xz --file "$archive" --owner 0 --group 0 --exclude .snakemake \
    --exclude={logs,ingested,corrected,normalized,work/evaluation} \
    cel config.yaml layout.tsv samples.tsv annotation.tsv results
