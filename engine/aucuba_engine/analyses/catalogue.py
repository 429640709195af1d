"""The analyses on offer, and running them all."""

from collections.abc import Collection

from aucuba_engine.analyses.cutoffs import CUTOFFS
from aucuba_engine.analyses.data import data_report
from aucuba_engine.analyses.roc import ROC
from aucuba_engine.analyses.view import Analysis, View
from aucuba_engine.report.notice import Notice, NotReady, Refusal, Severity
from aucuba_engine.report.report import Report, Results, Section
from aucuba_engine.study.study import Study

ANALYSES: tuple[Analysis, ...] = (ROC, CUTOFFS)


def run_all(study: Study, name: str = "", keys: Collection[str] = ()) -> Results:
    """Every view that is ready, of the analyses in `keys` or else of all. Refuses if there is none."""
    data = data_report(study)
    chosen = [analysis for analysis in ANALYSES if not keys or analysis.key in keys]
    # A view that two tabs show is reported once, under the later.
    home = {view.key: analysis for analysis in chosen for view in analysis.views}
    reports: list[Report] = []
    refusals: list[Refusal] = []
    for analysis in chosen:
        views = [view for view in analysis.views_for(study.plan) if home[view.key] is analysis]
        if sections := _sections(study, views, refusals):
            reports.append(Report(analysis.key, analysis.title, sections))
    if not any(report.tables for report in reports):
        raise refusals[0]
    return Results(name, study.plan, data, tuple(reports))


def _sections(study: Study, views: list[View], refusals: list[Refusal]) -> dict[str, Section]:
    sections = {}
    for view in views:
        try:
            sections[view.key] = view.build(study)
        except Refusal as refusal:
            refusals.append(refusal)
            if not isinstance(refusal, NotReady):
                notice = Notice("not_analysed", refusal.message, Severity.WARNING, refusal.fixes)
                sections[view.key] = Section(notices=(notice,))
    return sections
