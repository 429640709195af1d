"""What is said of cutoffs, with or without follow-up."""

from collections.abc import Collection, Iterator, Sequence

from aucuba_engine.plan import CutoffOptions, SurvivalOptions
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Notice, Severity
from aucuba_engine.report.report import Method
from aucuba_engine.report.table import Shown
from aucuba_engine.study.study import Study

Options = CutoffOptions | SurvivalOptions
TYPED = ("fixed", "dragged")
METHOD_NAMES = {
    "youden": Message("Youden index"),
    "closest": Message("Closest to the corner"),
    "cost": Message("Lowest cost"),
    "min_sensitivity": Message("Minimum sensitivity"),
    "min_specificity": Message("Minimum specificity"),
    "logrank": Message("Largest log-rank statistic"),
    "fixed": Message("Fixed, exploratory"),
    "prespecified": Message("Fixed, pre-specified"),
    "dragged": Message("Dragged, exploratory"),
}
BESIDE_AUC = Method(Message("The cutoff given with each AUC maximises the Youden index."), ("youden1950",))
AT_YOUDEN = Message("The cutoff is the one with the highest Youden index. Equally good ones have a row each.")


def is_prespecified(options: Options, method: str) -> bool:
    return method == "fixed" and options.prespecified


def method_cell(options: Options, method: str) -> Shown:
    return Shown(method, METHOD_NAMES["prespecified" if is_prespecified(options, method) else method])


def by_precedence(options: Options) -> list[str]:
    """The first of these that gives a cutoff stands for its predictor."""
    return list(dict.fromkeys(("dragged", *_prespecified(options), *options.methods)))


def told_with(options: Options, leader: str) -> list[str]:
    """Dragging the line does not push a pre-specified cutoff out of the Results."""
    return _prespecified(options) if leader == "dragged" else []


def _prespecified(options: Options) -> list[str]:
    return ["fixed"] * (options.prespecified and "fixed" in options.methods)


def in_use(options: Options) -> list[str]:
    return [*options.methods, *["dragged"] * bool(options.dragged)]


def with_method(rule: str, options: Options, method: str) -> Message:
    return Message("{name} ({details})", name=rule, details=[method_cell(options, method).text])


def cutoff_methods(options: Options, methods: Collection[str]) -> list[Method]:
    sentences = {
        "youden": Method(Message("Cutoffs were chosen to maximise the Youden index."), ("youden1950",)),
        "closest": Method(Message("Cutoffs were chosen closest to the top left corner of the ROC curve.")),
        "cost": Method(
            Message(
                "Cutoffs were chosen to minimise cost, a missed event costing {ratio} times a false alarm.",
                ratio=options.cost_ratio,
            )
        ),
        "logrank": Method(
            Message(
                "Cutoffs were chosen to maximise the log-rank statistic over the middle 80% of patients."
            ),
            ("hothorn2003",),
        ),
        "fixed": Method(
            Message("Fixed cutoffs were pre-specified.")
            if options.prespecified
            else Message("Fixed cutoffs were exploratory.")
        ),
        "dragged": Method(Message("Dragged cutoffs were chosen by eye from the data, and are exploratory.")),
    }
    if isinstance(options, CutoffOptions):
        sentences["min_sensitivity"] = Method(
            Message(
                "Cutoffs were chosen for the best specificity at a sensitivity of at least {target:percent}.",
                target=options.min_sensitivity,
            )
        )
        sentences["min_specificity"] = Method(
            Message(
                "Cutoffs were chosen for the best sensitivity at a specificity of at least {target:percent}.",
                target=options.min_specificity,
            )
        )
    ordered = list(dict.fromkeys(methods))
    for method in [method for method in ordered if method not in TYPED][1:]:
        text = Message("As an alternative: {sentence}", sentence=sentences[method].text)
        sentences[method] = Method(text, sentences[method].cites)
    return [sentences[method] for method in ordered]


def fixed_notices(study: Study, options: Options) -> Iterator[Notice]:
    if "fixed" not in options.methods:
        return
    if lacking := [p.name for p in study.compared if p.name not in options.fixed]:
        yield Notice(
            "no_fixed_cutoff", Message("No fixed cutoff is given for {names}.", names=lacking), Severity.NOTE
        )
    if beyond := [
        p.name for p in study.compared if p.name not in lacking and p.cannot_class(options.fixed[p.name])
    ]:
        text = Message(
            "The fixed cutoff of {names} lies beyond a detection limit, so results past it may be classed wrongly.",
            names=beyond,
        )
        yield Notice("cutoff_beyond_limit", text, Severity.WARNING)


def tied_notices(names: Sequence[Text]) -> Iterator[Notice]:
    if names:
        text = Message(
            "Several cutoffs are equally good for {names}; all are listed.", names=list(dict.fromkeys(names))
        )
        yield Notice("tied_cutoffs", text, Severity.NOTE)
