"""The analyses on offer, and running them all."""

from collections.abc import Collection
from dataclasses import replace

from aucuba_engine.analyses.calibration import views as calibration
from aucuba_engine.analyses.cutoffs import comparison, grey_zone, listing, optimal
from aucuba_engine.analyses.data import data_report
from aucuba_engine.analyses.decision import consequences
from aucuba_engine.analyses.decision import curves as decision
from aucuba_engine.analyses.models import MODELS
from aucuba_engine.analyses.roc import (
    binned,
    cohort_table,
    curves,
    other_curves,
    partial,
    screening,
    subgroups,
)
from aucuba_engine.analyses.survival import SURVIVAL_ROC, TIMED_CUTOFFS, TIMED_ROC
from aucuba_engine.analyses.view import Analysis, View, binary, timed
from aucuba_engine.plan import Plan
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, NotReady, Refusal, Severity
from aucuba_engine.report.report import Report, Results, Section
from aucuba_engine.study.study import Study

ROC = Analysis(
    "roc",
    Message("ROC"),
    (
        View("roc_curves", Message("ROC curves"), curves.roc_curves, binary),
        replace(TIMED_ROC, when=timed),
        View("spread", Message("Values by outcome"), other_curves.values_by_outcome, binary),
        View("partial_auc", Message("Partial AUC"), partial.partial_areas, binary),
        View("subgroups", Message("AUC by subgroup"), subgroups.subgroups, binary),
        View("precision_recall", Message("Precision-recall"), other_curves.precision_recall, binary),
        View("ks", Message("Kolmogorov-Smirnov"), binned.kolmogorov_smirnov, binary),
        View("gains", Message("Lorenz (gains)"), other_curves.gains, binary),
        View("evidence", Message("Weight of evidence"), binned.weight_of_evidence, binary),
        View("screening", Message("Screening"), screening.screening, binary),
        View("cohort_table", Message("Cohort table"), cohort_table.cohort_table),
    ),
)
CUTOFFS = Analysis(
    "cutoffs",
    Message("Cutoffs"),
    (
        View("cutoffs", Message("Cutoffs"), optimal.optimal_cutoffs, binary),
        replace(TIMED_CUTOFFS, when=timed),
        View("grey_zone", Message("Grey zone"), grey_zone.grey_zone, binary),
        View("mcnemar", Message("Tests compared at their cutoffs"), comparison.compare_tests, binary),
        View("all_cutoffs", Message("All cutoffs"), listing.all_cutoffs, binary),
    ),
)
DECISION_CURVE = Analysis(
    "dca",
    Message("Decision curve"),
    (
        View("decision_curve", Message("Decision curve"), decision.decision_curves),
        View("benefit_difference", Message("Difference in net benefit"), consequences.benefit_differences),
        View("interventions", Message("Interventions avoided"), decision.interventions_avoided),
        View("impact", Message("Clinical impact"), consequences.clinical_impact),
    ),
)
CALIBRATION = Analysis(
    "calibration",
    Message("Calibration"),
    (
        View("calibration", Message("Calibration"), calibration.calibration_curves),
        View("risk_by_outcome", Message("Predicted risk by outcome"), calibration.risk_by_outcome, binary),
    ),
)
ANALYSES: tuple[Analysis, ...] = (ROC, CUTOFFS, MODELS, DECISION_CURVE, CALIBRATION, SURVIVAL_ROC)

# Few papers show these, and each would add pages and a sentence of Methods.
SELDOM_IN_PAPERS = {
    *("spread", "precision_recall", "ks", "gains", "evidence", "grey_zone", "mcnemar", "all_cutoffs"),
    *("calculator", "patients", "benefit_difference", "interventions", "impact", "risk_by_outcome"),
}


def in_word_report(view: View, plan: Plan) -> bool:
    return plan.word_report.get(view.key, view.key not in SELDOM_IN_PAPERS)


def run_all(study: Study, name: str = "", keys: Collection[str] = (), *, for_word: bool = False) -> Results:
    """Every view that is ready, of the analyses in `keys` or else of all. Refuses if there is none."""
    data = data_report(study)
    chosen = [analysis for analysis in ANALYSES if not keys or analysis.key in keys]
    # A view that two tabs show is reported once, under the later.
    home = {view.key: analysis for analysis in chosen for view in analysis.views}
    if study.plan.timed:
        # It stands for ROC and Cutoffs, so it comes where they would.
        chosen.sort(key=lambda analysis: analysis not in (ROC, SURVIVAL_ROC))
    reports: list[Report] = []
    refusals: list[Refusal] = []
    for analysis in chosen:
        views = [view for view in analysis.views_for(study.plan) if home[view.key] is analysis]
        wanted = (view for view in views if not for_word or in_word_report(view, study.plan))
        built = {view.key: _built(view, study) for view in wanted}
        refusals += [outcome for outcome in built.values() if isinstance(outcome, Refusal)]
        # What is not ready goes unsaid, unless it is the heart of an analysis that was singled out.
        expected = analysis.views_for(study.plan)[0].key if len(chosen) < len(ANALYSES) else None
        sections = {
            key: _explained(outcome) if isinstance(outcome, Refusal) else outcome
            for key, outcome in built.items()
            if key == expected or not isinstance(outcome, NotReady)
        }
        if sections:
            reports.append(Report(analysis.key, analysis.title, sections))
    if not any(report.tables for report in reports) and refusals:
        raise refusals[0]
    return Results(name, study.plan, data, tuple(reports))


def _built(view: View, study: Study) -> Section | Refusal:
    try:
        return replace(view.build(study), title=view.title)
    except Refusal as refusal:
        return refusal


def _explained(refusal: Refusal) -> Section:
    return Section(notices=(Notice("not_analysed", refusal.message, Severity.WARNING, refusal.fixes),))
