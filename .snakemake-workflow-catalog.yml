usage:
  mandatory-flags:
    desc: >-
      Install celweave beside Snakemake first, with `pip install .` in a clone, on Python 3.14: the
      rules import it to check the inputs and to plan their jobs.
    flags: []
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
