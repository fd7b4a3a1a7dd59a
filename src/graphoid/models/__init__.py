"""Statistical models, one family to a file: parametrization, inverse, sampler and fit."""
