"""Each view's few options."""

from collections.abc import Callable

from aucuba_desktop.dialogs.columns import ColumnsDialog
from aucuba_desktop.dialogs.filter import values_of
from aucuba_desktop.form import Form, When
from aucuba_desktop.widgets import button, short, tip
from aucuba_engine.analyses.cutoffs.wording import METHOD_NAMES
from aucuba_engine.analyses.overview import Overview
from aucuba_engine.plan import PartialArea, Plan, PlanPath
from aucuba_engine.report.message import Message, Text
from aucuba_engine.study.study import MOST_COMPARED

ROC, CUTOFFS, MODELS = ("analyses", "roc"), ("analyses", "cutoffs"), ("analyses", "models")
DCA, CALIBRATION, SURVIVAL = ("analyses", "dca"), ("analyses", "calibration"), ("analyses", "survival_roc")
BAND = Message("Confidence band")
Panel = Callable[[Form, Overview], None]


def _names(form: Form) -> list[str]:
    return [choice.label for choice in form.session.plan.predictors[:MOST_COMPARED]]


def _has(path: PlanPath, method: str) -> When:
    return lambda plan: method in plan.get((*path, "methods"))


def _is(path: PlanPath, value: str) -> When:
    return lambda plan: plan.get(path) == value


def _pick_columns(form: Form, path: PlanPath, names: list[str]) -> None:
    form.add(
        None, button(Message("Pick columns…"), lambda: ColumnsDialog(form, form.session, path, names).open())
    )


def interval(form: Form, overview: Overview) -> None:
    form.choice(
        Message("Interval"),
        (*ROC, "interval"),
        {"logit": Message("Logit (recommended)"), "wald": Message("Wald, as in pROC")},
    )


def roc_curves(form: Form, overview: Overview) -> None:
    interval(form, overview)
    form.check(BAND, (*ROC, "band"))


def partial_auc(form: Form, overview: Overview) -> None:
    path = (*ROC, "partial")

    def chosen(plan: Plan) -> object:
        return plan.get(path)

    form.switch(
        Message("Partial AUC"), chosen, lambda on: form.session.edit(path, PartialArea() if on else None)
    )
    form.choice(
        Message("Range of"),
        (*path, "focus"),
        {"specificity": Message("Specificity"), "sensitivity": Message("Sensitivity")},
        chosen,
    )
    form.number(Message("From (%)"), (*path, "low"), chosen, scale=100)
    form.number(Message("To (%)"), (*path, "high"), chosen, scale=100)


def subgroups(form: Form, overview: Overview) -> None:
    form.choice(Message("Subgroup"), ("subgroup",), _any_column(overview, Message("None")))


def _any_column(overview: Overview, unset: Message) -> dict[str | None, Text]:
    return {
        None: unset,
        **{
            info.name: info.name
            for info in overview.columns
            if info.kind != "date" and not info.is_identifier
        },
    }


def evidence(form: Form, overview: Overview) -> None:
    form.number(Message("Number of groups"), (*ROC, "bins"))
    for name in _names(form):
        form.numbers(
            Message("Cuts for {name}", name=short(name)), (*ROC, "cuts", name), hint=Message("Automatic")
        )


def screening(form: Form, overview: Overview) -> None:
    outcome, from_data = form.session.plan.get(("outcome", "column")), (*ROC, "screen_directions_from_data")
    names = [
        info.name
        for info in overview.columns
        if info.is_rankable and not info.is_identifier and info.name != outcome
    ]
    _pick_columns(form, (*ROC, "screen"), names)
    # A button turns this on; here it is turned off again.
    form.check(Message("Set each direction from the data"), from_data, lambda plan: plan.get(from_data))


def cohort_table(form: Form, overview: Overview) -> None:
    outcome = form.session.plan.get(("outcome", "column"))
    offered = (info.name for info in overview.columns if info.kind != "date" and not info.is_identifier)
    _pick_columns(form, (*ROC, "describe"), [name for name in offered if name != outcome])
    form.choice(
        Message("Columns by"),
        (*ROC, "describe_by"),
        {"outcome": Message("Outcome"), "sample": Message("Sample")},
        lambda plan: plan.validation,
    )
    form.choice(
        Message("Numbers as"),
        (*ROC, "describe_as"),
        {"median": Message("Median (IQR)"), "mean": Message("Mean (SD)")},
    )


def _targets(form: Form, overview: Overview) -> None:
    for method in ("min_sensitivity", "min_specificity"):
        form.number(Message("{name} (%)", name=METHOD_NAMES[method]), (*CUTOFFS, method), scale=100)


def _methods(form: Form, path: PlanPath, methods: dict[str, Message]) -> None:
    for method, name in methods.items():
        form.member(name, (*path, "methods"), method)
        ticked = _has(path, method)
        if method == "cost":
            form.number(Message("False alarms that equal one miss"), (*path, "cost_ratio"), ticked)
        elif method in ("min_sensitivity", "min_specificity"):
            form.number(Message("At least (%)"), (*path, method), ticked, scale=100)
        elif method == "fixed":
            for predictor in _names(form):
                form.number(predictor, (*path, "fixed", predictor), ticked)
            form.check(Message("Fixed before seeing these data"), (*path, "prespecified"), ticked)


def _named(*methods: str) -> dict[str, Message]:
    first, *others = ((method, METHOD_NAMES[method]) for method in methods)
    return dict([first, ("fixed", Message("A fixed value")), *others])


def cutoffs(form: Form, overview: Overview) -> None:
    _methods(form, CUTOFFS, _named("youden", "closest", "cost", "min_sensitivity", "min_specificity"))


def threshold(form: Form, overview: Overview) -> None:
    form.number(Message("Risk threshold (%)"), (*DCA, "threshold"), scale=100)


def _benefit(form: Form, overview: Overview) -> None:
    threshold(form, overview)
    form.check(BAND, (*DCA, "band"))
    form.check(Message("Cost:benefit axis"), (*DCA, "cost_axis"))


def decision_curve(form: Form, overview: Overview) -> None:
    _benefit(form, overview)
    form.check(Message("Standardised net benefit"), (*DCA, "standardized"))
    policies = {"opt_in": Message("Treat none (opt-in)"), "opt_out": Message("Treat all (opt-out)")}
    form.choice(Message("Usual care"), (*DCA, "policy"), policies)
    harmful = form.switch(
        Message("A test has harms of its own"),
        lambda plan: plan.analyses.dca.harm,
        lambda on: form.session.edit((*DCA, "harm"), dict.fromkeys(_names(form), 0) if on else None),
    )
    harmful.setToolTip(
        tip(
            Message(
                "Harm is in units of net benefit: 0.02 if you would test at most 50 patients to find one event."
            )
        )
    )
    for name in _names(form):
        form.number(name, (*DCA, "harm", name), lambda plan: plan.analyses.dca.harm, "0")


def calibration(form: Form, overview: Overview) -> None:
    grouping = (*CALIBRATION, "grouping")
    ways = {
        "number": Message("Number of groups"),
        "size": Message("Patients in each"),
        "cuts": Message("Cuts (%)"),
    }
    form.choice(Message("Group by"), grouping, ways)
    form.number(ways["number"], (*CALIBRATION, "groups"), _is(grouping, "number"))
    form.number(ways["size"], (*CALIBRATION, "group_size"), _is(grouping, "size"))
    form.numbers(ways["cuts"], (*CALIBRATION, "cuts"), _is(grouping, "cuts"), "10, 30, 50", 100)
    form.check(Message("Join the points"), (*CALIBRATION, "joined"))
    form.check(BAND, (*CALIBRATION, "band"))


def added_value(form: Form, overview: Overview) -> None:
    form.numbers(
        Message("Risk categories (%)"), (*MODELS, "risk_categories"), hint=Message("None"), scale=100
    )


def calculator(form: Form, overview: Overview) -> None:
    terms = {term.column: term for choice in form.session.plan.predictors for term in choice.model_terms}
    for name, term in terms.items():
        column, path = overview.dataset.columns.get(name), (*MODELS, "patient", name)
        if column and (column.kind == "text" or term.form == "category"):
            form.choice(name, path, {value: value for value in values_of(overview, name)})
        else:
            form.number(name, path)


def estimator(form: Form, overview: Overview) -> None:
    path = (*SURVIVAL, "estimator")
    names = {
        "ipcw": Message("IPCW (recommended)"),
        "km": Message("Kaplan-Meier"),
        "nne": Message("Nearest neighbour"),
    }
    form.choice(Message("Estimator"), path, names)
    form.number(Message("Span"), (*SURVIVAL, "span"), _is(path, "nne"), Message("Automatic"))


def timed_roc(form: Form, overview: Overview) -> None:
    estimator(form, overview)
    overlays = {"markers": Message("Markers at one horizon"), "horizons": Message("Horizons of one marker")}
    form.choice(Message("Overlay"), (*SURVIVAL, "overlay"), overlays)


def timed_cutoffs(form: Form, overview: Overview) -> None:
    _methods(
        form,
        SURVIVAL,
        _named("youden", "closest", "cost", "logrank"),
    )
    estimator(form, overview)


def kaplan_meier(form: Form, overview: Overview) -> None:
    form.choice(
        Message("Groups"),
        (*SURVIVAL, "groups"),
        _any_column(overview, Message("High and low, at the cutoff")),
    )
    timed_cutoffs(form, overview)


PANELS: dict[str, Panel] = {
    "roc_curves": roc_curves,
    "partial_auc": partial_auc,
    "subgroups": subgroups,
    "evidence": evidence,
    "screening": screening,
    "cohort_table": cohort_table,
    "cutoffs": cutoffs,
    "grey_zone": _targets,
    "mcnemar": cutoffs,
    "added_value": added_value,
    "calculator": calculator,
    "patients": threshold,
    "decision_curve": decision_curve,
    "interventions": _benefit,
    "benefit_difference": threshold,
    "impact": _benefit,
    "calibration": calibration,
}
TIMED_PANELS = PANELS | {"timed_roc": timed_roc, "timed_cutoffs": timed_cutoffs, "kaplan_meier": kaplan_meier}
# These have a row for each predictor or term, and so are made again when those change.
NAMING_PREDICTORS = {evidence, cutoffs, decision_curve, calculator, timed_cutoffs, kaplan_meier}


def panel_for(view: str, plan: Plan) -> Panel | None:
    return (TIMED_PANELS if plan.timed else PANELS).get(view)
