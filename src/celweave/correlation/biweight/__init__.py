"""The biweight correlation: a bivariate S-estimator with a settable breakdown."""
