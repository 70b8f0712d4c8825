# Snakemake loads this by itself, also beside any other profile.
rerun-incomplete: true
# Each rule's params hold a digest of its code, so a reinstall alone repeats nothing.
rerun-triggers: [mtime, params, input, software-env]
# celweave locks the results folder itself, and clears the lock of a run that has died.
nolock: true
scheduler: greedy
