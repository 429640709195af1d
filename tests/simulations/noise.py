"""What a model of pure noise appears to achieve. Prints a Markdown table.

Run by hand from the project's root: PYTHONPATH=tests .venv/bin/python tests/simulations/noise.py
"""

import numpy as np

from aucuba_engine.analyses.models.coefficients import coefficients
from aucuba_engine.analyses.optimism import auc_optimism
from aucuba_engine.report.message import say
from studies import study_of

PATIENTS, TERMS, SEEDS, RESAMPLES = 100, 20, 200, 100


def figures(seed, selection):
    random = np.random.default_rng(seed)
    noise = {f"x{term}": random.normal(size=PATIENTS) for term in range(TERMS)}
    model = {"name": "noise", "terms": list(noise), "selection": selection}
    study = study_of({"y": random.integers(0, 2, PATIENTS), **noise}, model, resamples=RESAMPLES)
    piece = study.slices()[0]
    claims = "are associated" in say(coefficients(study).summary[0])
    auc = piece.curve.auc
    return auc, auc - auc_optimism(study, piece), piece.predictor.model.overall_test.p < 0.05, claims


if __name__ == "__main__":
    print(
        "| Selection | Apparent AUC | Corrected AUC | Overall p under 0.05 | Sentence claims an association |"
    )
    print("|---|---|---|---|---|")
    for selection in (None, "backward", "lasso"):
        runs = np.array([figures(seed, selection) for seed in range(SEEDS)], float)
        aucs = " | ".join(f"{column.mean():.3f} ({column.std(ddof=1):.3f})" for column in runs.T[:2])
        print(
            f"| {selection or 'none'} | {aucs} | {runs[:, 2].mean():.1%} | {runs[:, 3].mean():.1%} |",
            flush=True,
        )
