"""The files of the breakdown stage."""

from celweave.store.result import Result, Table


class BreakdownTables(Result):
    study = Table("evaluation/breakdown_study.tsv", ["n"])
    estimates = Table("evaluation/breakdown_estimates.tsv", digits=4)
    limits = Table("evaluation/breakdown_limits.tsv")
    advice = Table("evaluation/breakdown_advice.tsv")

    SIMULATED = (study, estimates, limits)  # the parts that need none of the study's data
