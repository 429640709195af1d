"""A rule-out and a rule-in cutoff together, and the patients left between them."""

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.cutoffs import choosing
from aucuba_engine.analyses.cutoffs.choosing import Applied
from aucuba_engine.analyses.optimism import APPARENT, optimism_methods
from aucuba_engine.analyses.panels import headline, headline_first
from aucuba_engine.analyses.spread import spread_plot
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, NotReady
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Field, Row, Shown, Table
from aucuba_engine.stats.intervals import wilson
from aucuba_engine.study.rules import rule_text
from aucuba_engine.study.slice import Slice
from aucuba_engine.study.study import Study

ZONES = {"rule_out": Message("Ruled out"), "grey": Message("Grey zone"), "rule_in": Message("Ruled in")}
SHARE = Field(
    "share", Message("Share of patients"), "percent", Message("Of all patients, the share in this group.")
)
NO_GREY_ZONE = Message(
    "Where one cutoff meets both targets there is no grey zone, and the rule-out cutoff divides all."
)


def grey_zone(study: Study) -> Section:
    slices = study.slices()
    bounds = {piece: found for piece in slices if (found := _bounds(study, piece))}
    unreached = Message(
        "In the patients used to choose cutoffs, none for {names} reaches the minimum specificity.",
        names=[p.name for p in slices if p not in bounds],
    )
    if not bounds:
        raise NotReady(unreached)
    zones = [row for pair in bounds.values() for row in _zone_rows(*pair)]
    cutoffs = [
        {**cut.piece.labels, "group": Shown(zone, name), **choosing.main_cells(study, cut)}
        for pair in bounds.values()
        for zone, name, cut in zip(
            ("rule_out", "rule_in"), (Message("Rule-out"), Message("Rule-in")), pair, strict=True
        )
    ]
    options = study.plan.analyses.cutoffs
    method = Message(
        "The grey zone lies between a rule-out cutoff with a sensitivity of at least {sensitivity:percent} and a "
        "rule-in cutoff with a specificity of at least {specificity:percent}.",
        sensitivity=options.min_sensitivity,
        specificity=options.min_specificity,
    )
    overlap = any(rule_in.cutoff <= rule_out.cutoff for rule_out, rule_in in bounds.values())
    return Section(
        tuple(_sentence(study, *bounds[piece]) for piece in headline(list(bounds))),
        tuple(
            spread_plot("grey_zone", Message("Grey zone"), piece, [cut.cutoff for cut in bounds[piece]])
            for piece in headline_first(list(bounds))
        ),
        (
            Table.of(
                "zones",
                Message("Zones"),
                (*f.WHO, f.GROUP, f.N, SHARE, f.EVENTS, f.EVENT_RATE),
                zones,
                [NO_GREY_ZONE] * overlap + [f.UNWEIGHTED] * bool(study.prevalence),
            ),
            Table.of(
                "zone_cutoffs",
                Message("Rule-out and rule-in cutoffs"),
                (*f.WHO, f.GROUP, f.RULE, f.CUTOFF, *f.SHARES),
                cutoffs,
                [APPARENT],
            ),
        ),
        (Notice("target_unreached", unreached),) * (len(bounds) < len(slices)),
        (Method(method), *optimism_methods(study)),
    )


def _bounds(study: Study, piece: Slice) -> tuple[Applied, Applied] | None:
    rule_out, rule_in = (choosing.by_method(study, piece, m) for m in ("min_sensitivity", "min_specificity"))
    return (rule_out[0], rule_in[0]) if rule_out and rule_in else None


def _zone_counts(rule_out: Applied, rule_in: Applied) -> dict[str, tuple[int, int]]:
    """Patients with and without the event in each zone."""
    lower = rule_out.counts
    upper = rule_in.counts if rule_in.cutoff > rule_out.cutoff else lower
    counts = [(lower.fn, lower.tn), (lower.tp - upper.tp, lower.fp - upper.fp), (upper.tp, upper.fp)]
    return dict(zip(ZONES, counts, strict=True))


def _zone_rows(rule_out: Applied, rule_in: Applied) -> list[Row]:
    return [
        {
            **rule_out.piece.labels,
            "group": Shown(zone, ZONES[zone]),
            "n": events + others,
            "share": wilson(events + others, len(rule_out.piece)),
            "events": events,
            "event_rate": wilson(events, events + others),
        }
        for zone, (events, others) in _zone_counts(rule_out, rule_in).items()
        if events + others
    ]


def _sentence(study: Study, rule_out: Applied, rule_in: Applied) -> Message:
    name = rule_out.piece.name
    lower, upper = (rule_text(choosing.rule_cells(study, cut)) for cut in (rule_out, rule_in))
    if rule_in.cutoff <= rule_out.cutoff:
        return Message(
            "{name} {rule} met both targets where it was chosen, so there is no grey zone.",
            name=name,
            rule=lower,
        )
    return Message(
        "The event is ruled in at {name} {upper}, and ruled out unless {name} {lower}. That leaves "
        "{share:percent} of the patients in the grey zone.",
        name=name,
        upper=upper,
        lower=lower,
        share=sum(_zone_counts(rule_out, rule_in)["grey"]) / len(rule_out.piece),
    )
