"""Hands a rule's inputs, outputs and settings to the step that the rule names."""

from celweave.workflow.job import run_job

run_job(snakemake)  # noqa: F821
