"""How often the p-value of a table's fit rejects a true model, from sparse tables to full ones.

    python benchmarks/table_fits.py [TABLES]

Each line draws tables from the model, half of them uniform and half with random parameters. It
gives the share that get a p-value, the shares rejected at 5% and 1%, and the share that the plain
chi-squared tail would reject at 1%.
"""

import sys
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc, softmax

import graphoid as gd
from graphoid.models.discrete.tables import fit_table

MODELS = {
    "2 × 2": gd.LogLinear([1, 2]),
    "3 × 3": gd.LogLinear([1, 2], 3),
    "8 × 8": gd.LogLinear([1, 2], 8),
    "2 × 2 in 16 strata": gd.LogLinear([(1, 3), (2, 3)], {1: 2, 2: 2, 3: 16}),
    "4 × 4 × 4, no three-way term": gd.LogLinear(combinations((1, 2, 3), 2), 4),
    "Ising, complete on 6": gd.Ising(gd.UG([*combinations(range(6), 2)])),
    "Potts, chain of 5": gd.Potts(gd.UG([*pairwise(range(5))]), 3),
}

if __name__ == "__main__":
    rng, tables = np.random.default_rng(1), int(sys.argv[1]) if sys.argv[1:] else 2000
    print("| Model | Rows a cell | Answered | 5% | 1% | Plain 1% |\n|---|---|---|---|---|---|")
    for name, model in MODELS.items():
        design = model._design
        everywhere = np.ones(design.shape[1], dtype=bool)
        for rows in (0.25, 1, 2, 5, 10):
            fits = []
            for i in range(tables):
                chances = softmax(rng.normal(0, 0.7 * (i % 2), len(design)) @ design)
                counts = pd.Series(rng.multinomial(round(rows * len(chances)), chances))
                fits.append(fit_table(model, design, counts, everywhere, []))
            p = np.array([fit.p_value for fit in fits])
            plain = [fit.df > 0 and chdtrc(fit.df, fit.deviance) < 0.01 for fit in fits]
            shares = (f"{np.mean(x):.3f}" for x in (p >= 0, p < 0.05, p < 0.01, plain))
            print(f"| {name} | {rows} | {' | '.join(shares)} |", flush=True)
