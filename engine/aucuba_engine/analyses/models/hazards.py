"""Whether each term of a Cox model keeps its hazard ratio over time."""

from collections.abc import Iterator
from dataclasses import replace

from aucuba_engine.analyses import fields as f
from aucuba_engine.analyses.models.common import TERM, models
from aucuba_engine.report.message import Message, Text
from aucuba_engine.report.notice import Notice
from aucuba_engine.report.report import Method, Section
from aucuba_engine.report.table import Shown, Table
from aucuba_engine.stats.contrasts import ChiSquare
from aucuba_engine.study.predictor import Predictor
from aucuba_engine.study.study import Study

METHOD = Method(
    Message("Proportional hazards were checked by Grambsch and Therneau's test, on Kaplan-Meier time."),
    ("grambsch1994",),
)
ALL_TERMS = Shown(None, Message("All terms"))


def proportional_hazards(study: Study) -> Section:
    chosen = models(study)
    rows = [
        {"predictor": predictor.name, "term": term, "ph_chi2": test.chi2, "ph_df": test.df, "ph_p": test.p}
        for predictor in chosen
        for term, test in _tests(study, predictor)
    ]
    fields = [replace(field, key=f"ph_{field.key}") for field in (f.CHI2, f.DF, f.P)]
    title = Message("Test of proportional hazards")
    return Section(
        tuple(sentence for predictor in chosen for sentence in _sentence(study, predictor)),
        tables=(Table.of("proportional_hazards", title, (f.PREDICTOR, TERM, *fields), rows),),
        methods=(METHOD,),
    )


def hazard_notices(study: Study, predictor: Predictor) -> Iterator[Notice]:
    if _tests(study, predictor)[-1][1].p < 0.05:
        yield Notice("hazards_not_proportional", next(_sentence(study, predictor)))


def _sentence(study: Study, predictor: Predictor) -> Iterator[Message]:
    *terms, (_, overall) = _tests(study, predictor)
    if overall.p >= 0.05:
        yield Message(
            "There is no evidence that the hazard ratios of {name} change over time (p {p:p}).",
            name=predictor.name,
            p=overall.p,
        )
    elif overall.p < 0.05:
        yield Message(
            "The hazard ratios of {name} change over time (p {p:p}), most clearly for {term}, so each is an "
            "average over follow-up.",
            name=predictor.name,
            p=overall.p,
            term=min((pair for pair in terms if pair[1].df > 0), key=lambda pair: pair[1].p)[0],
        )


def _tests(study: Study, predictor: Predictor) -> list[tuple[Text | Shown, ChiSquare]]:
    model = predictor.model
    kept = sorted(set(model.term[model.used].tolist()))
    groups = [*(model.term == index for index in kept), model.used]
    tests = study.keep(
        (model, "hazards"), lambda: model.regression.proportional_hazards(model.solution, groups)
    )
    names: list[Text | Shown] = [*(model.design.terms[index].name for index in kept), ALL_TERMS]
    return list(zip(names, tests, strict=True))
