"""The design of a study: its traits, subjects, batches and covariates, and their models."""
