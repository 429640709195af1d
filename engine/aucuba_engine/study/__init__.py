"""A plan applied to data: the cohort, its predictors and its samples."""
