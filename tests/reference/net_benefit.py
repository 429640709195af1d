"""Writes net_benefit.json. Run from the project's root, in an environment that has dcurves."""

import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from dcurves import dca

pbc = pd.read_csv("tests/reference/data/pbc.csv")
# A fixed formula for risk, so that tests can make the same predictions.
data = pd.DataFrame({"y": (pbc.status == 2).astype(int), "time": pbc.time, "p": pbc.bili / (pbc.bili + 3.05)})
THRESHOLDS = [0.05, 0.2, 0.35, 0.6]


def curves(**options):
    found = dca(data, "y", ["p"], THRESHOLDS, **options)
    own, everyone = found[found.model == "p"], found[found.model == "all"]
    return {
        "net_benefit": own.net_benefit.tolist(),
        "net_benefit_all": everyone.net_benefit.tolist(),
        "interventions_avoided": own.net_intervention_avoided.tolist(),
        "high_risk_with_event": own.tp_rate.tolist(),
    }


results = {
    "thresholds": THRESHOLDS,
    "plain": curves(),
    "harm": curves(harm={"p": 0.02}),
    "prevalence": curves(prevalence=0.1),
    "timed": curves(time=1826, time_to_outcome_col="time"),
    "source": f"dcurves {version('dcurves')}",
}
Path("tests/reference/net_benefit.json").write_text(json.dumps(results, indent=1) + "\n")
