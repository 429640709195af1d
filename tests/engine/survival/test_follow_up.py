"""Files in which the survivors' follow-up is easily lost."""

import numpy as np
import pytest

from aucuba_engine.report.notice import Refusal
from aucuba_engine.study.study import Study
from studies import Analysed, pbc, study_of

TIMED = {"column": "y", "event": [1], "time": "time"}
DATA = pbc()
DIED = DATA["y"] == 1


def study(horizon=1800, **columns):
    return study_of(DATA | columns, "a", outcome=TIMED, horizons=[horizon])


def auc(study):
    return Analysed(study, "survival_roc").tables["timed_auc"][0]["auc"]


def fixed(study, match):
    with pytest.raises(Refusal, match=match) as refusal:
        auc(study)
    fix = refusal.value.fixes[0]
    return Study(study.dataset, study.plan.set(fix.path, fix.value))


@pytest.mark.parametrize("blank", [None, "-"])
def test_blank_survivors_are_asked_about(blank):
    assert auc(fixed(study(y=np.where(DIED, 1, np.array(blank, object))), "“y”.* 257 rows are blank")) == auc(
        study()
    )


def test_blank_non_events_are_asked_about_without_follow_up_too():
    asked = study_of(
        DATA | {"y": np.where(DIED, "dead", "")}, "a", outcome={"column": "y", "event": ["dead"]}
    )
    with pytest.raises(Refusal) as refusal:
        asked.slices()
    (fix,) = refusal.value.fixes
    assert Study(asked.dataset, asked.plan.set(fix.path, fix.value)).slices()[0].counts == {
        "n": 418,
        "events": 161,
    }


def test_times_for_the_dead_alone_are_refused_but_a_few_gaps_are_not():
    assert len(fixed(study(time=np.where(DIED, DATA["time"], np.nan)), "257 of the 257").cohort) == 161
    assert len(study(time=np.where(np.arange(418) % 20, DATA["time"], np.nan)).cohort) == 397


@pytest.mark.parametrize("written", [">1800", "1800+", "１８００＋"])
def test_a_time_beyond_a_limit_is_followed_past_it(written):
    capped = study(time=[written if time > 1800 else time for time in DATA["time"]])
    assert auc(capped) == pytest.approx(auc(study()))
    assert capped.cohort.event.sum() == np.sum(DIED & (DATA["time"] <= 1800))
    assert [notice.code for notice in capped.notices] == ["open_ended_times"]


def test_a_plus_may_mark_every_censored_time():
    marked = study(time=[t if died else f"{t:.0f}+" for t, died in zip(DATA["time"], DIED, strict=True)])
    assert len(marked.cohort) == 418
    assert auc(marked) == pytest.approx(auc(study()), abs=1e-4)


def test_a_risk_is_not_judged_past_the_follow_up_that_it_was_fitted_on():
    later = np.arange(418) % 2
    cut = (later == 0) & (DATA["time"] > 700)
    columns = DATA | {"later": later, "time": np.where(cut, 700, DATA["time"]), "y": DATA["y"] * ~cut}
    split = study_of(
        columns, "a", outcome=TIMED, horizons=[600, 1800], validation={"column": "later", "value": 1}
    )
    found = Analysed(split, "calibration")
    assert found.row(predictor="a", sample="validation", horizon=1800)["brier"] is None
    assert found.row(predictor="a", sample="validation", horizon=600)["brier"] > 0


def test_uno_c_counts_competing_events_as_censoring():
    def uno(**outcome):
        timed = {"column": "status", "event": [2], "time": "time", **outcome}
        return Analysed(study_of(DATA, "a", outcome=timed, horizons=[3000]), "survival_roc").tables["uno"]

    assert uno(competing=[1]) == uno(non_event=[0, 1])


def test_a_saved_split_gets_an_ordinary_p_in_validation_rows_alone():
    def tests(chosen):
        split = {
            "name": "high",
            "operation": "cuts",
            "columns": ["a"],
            "cuts": [2],
            "chosen_from_data": chosen,
        }
        options = {"analyses": {"survival_roc": {"groups": "high"}}, "validation": {"share": 0.5}}
        tables = Analysed(
            study_of(DATA, "a", outcome=TIMED, horizons=[1800], new_columns=[split], **options),
            "survival_roc",
        ).tables
        return {
            row["sample"]: row.get("logrank_p")
            for table in tables.values()
            for row in table
            if "logrank_chi2" in row
        }

    searched, stated = tests(True), tests(False)
    assert searched["validation"] == stated["validation"] is not None
    assert searched["development"] != stated["development"]
