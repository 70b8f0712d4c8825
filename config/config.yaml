# What plain `snakemake` runs: a simulated study. Copy this file and pass it with --configfile.
# docs/config.md lists every setting.
source: "simulated:example" # or a folder of CEL files, an archive, an accession, a matrix
# layout: HG-Focus.CDF
# samples: samples.tsv
normalization:
  methods: auto
  primary: quantile
network:
  genes: 20000
  breakdown: 0.2
  fdr: 0.05
