"""Time-to-event analyses."""

from aucuba_engine.analyses.survival import curves, cutoffs, kaplan_meier, over_time
from aucuba_engine.analyses.view import Analysis, View
from aucuba_engine.report.message import Message

TIMED_ROC = View("timed_roc", Message("Time-dependent ROC curves"), curves.timed_roc)
AUC_OVER_TIME = View("auc_over_time", Message("AUC over time"), over_time.auc_over_time)
TIMED_CUTOFFS = View("timed_cutoffs", Message("Cutoffs"), cutoffs.timed_cutoffs)
KAPLAN_MEIER = View("kaplan_meier", Message("Kaplan-Meier curves"), kaplan_meier.kaplan_meier)
SURVIVAL_ROC = Analysis(
    "survival_roc", Message("Survival ROC"), (TIMED_ROC, AUC_OVER_TIME, TIMED_CUTOFFS, KAPLAN_MEIER)
)
