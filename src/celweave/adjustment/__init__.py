"""Takes batches and covariates out of the values that the network sees."""
