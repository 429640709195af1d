"""Random tables, written in the forms that people use, must read back as the same values."""

import csv
import io
from datetime import date, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from aucuba_engine.plan import Plan
from aucuba_engine.reading.files import read_pasted, read_table
from aucuba_engine.reading.prepare import prepare

LANGUAGES = [
    ("utf-8", "outcome marker age admitted", "alive dead"),
    ("utf-8-sig", "结局 标志物 年龄 入院日期", "否 是"),
    ("utf-16", "転帰 S100β 年齢 入院日", "なし あり"),
    ("gbk", "结局 血清标志物 年龄 入院日期", "存活 死亡"),
    ("cp932", "転帰 血清値 年齢 入院日", "陰性 陽性"),
    ("cp1252", "décès créatinine âge entrée", "non oui"),
    ("utf-8", "y x age date", "0 1"),
]
DATE_FORMS = ["{0:%Y-%m-%d}", "{0.day}/{0.month}/{0.year}", "{0:%m/%d/%Y}", "{0:%d.%m.%Y}", "{0:%d %b %Y}"]


def pick(rng, options):
    return options[rng.integers(len(options))]


@pytest.mark.parametrize("seed", range(120))
def test_a_messy_table_reads_as_the_clean_one(seed, read_text, workbook):
    rng = np.random.default_rng(seed)
    size, excel = int(rng.integers(20, 120)), seed % 4 == 0
    encoding, names, words = pick(rng, LANGUAGES)
    names, words = names.split(), words.split()
    events = rng.permutation(size) % 3 == 0
    marker = rng.lognormal(pick(rng, [0, 7]), 1, size).round(2)
    marker[rng.random(size) < 0.1] = np.nan
    age, days = rng.integers(18, 95, size), rng.integers(15_000, 20_000, size)
    marks, grouping = str.maketrans(*pick(rng, [("", ""), (".,", ",.")])), pick(rng, ["", ","])
    date_form = pick(rng, DATE_FORMS)

    def number(value):
        if np.isnan(value):
            return pick(rng, ["", "NA", "n/a", ".", "-", "#N/A"])
        return value if excel and rng.random() < 0.8 else f"{value:{grouping}.2f}".translate(marks)

    rows = [names]
    for event, value, years, day in zip(
        events.tolist(), marker.tolist(), age.tolist(), days.tolist(), strict=True
    ):
        word, admitted = words[event], date(1970, 1, 1) + timedelta(day)
        spelled = pick(rng, [word, word.upper(), f" {word} "])
        rows += [[]] * (rng.random() < 0.03)
        rows.append([spelled, number(value), years, admitted if excel else date_form.format(admitted)])
    summary = [pick(rng, ["", "Mean"]), number(np.nanmean(marker).round(2)), number(age.mean().round(2)), ""]
    beneath = pick(
        rng, [[], [summary], [[], summary], [[], [words[1], "the event"]], [["* First sample only"]]]
    )
    rows = [
        *pick(rng, [[], [["Cohort 2020"]], [["Cohort"], ["Exported:", "2024-01-31"], []]]),
        *rows,
        *beneath,
    ]

    if excel:
        table = read_table(workbook({"Cover": [["Notes"]], "Data": rows}), Plan())
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=pick(rng, ",;\t"), lineterminator=pick(rng, ["\n", "\r\n"])).writerows(
            rows
        )
        table = read_text(text.getvalue(), encoding)
    dataset = prepare(table, Plan())
    assert list(dataset.columns) == names
    outcome = dataset[names[0]].levels
    assert len(outcome.labels) == 2
    assert_array_equal(outcome.codes == outcome.find(words[1]), events)
    assert_array_equal(dataset[names[1]].numbers(), marker)
    assert_array_equal(dataset[names[2]].numbers(), age)
    assert_array_equal(dataset[names[3]].days(), days)


def test_a_table_of_patients_alone_never_loses_one():
    rng = np.random.default_rng(1)
    for _ in range(400):
        size, width = int(pick(rng, [4, 6, 10, 25, 80])), int(rng.integers(1, 5))
        scales, decimals = rng.choice([0.5, 3, 40], width), pick(rng, [0, 1, 2])
        values = (rng.exponential(1, (size, width)) * scales).round(decimals)
        values[rng.random(values.shape) < pick(rng, [0, 0.1, 0.4])] = np.nan
        words = pick(rng, ["01", "NY", ["Good", "Poor"], "012"])
        lines = [
            ",".join(
                [words[outcome % len(words)], *("" if np.isnan(value) else f"{value:g}" for value in row)]
            )
            for outcome, row in zip(rng.permutation(size), values, strict=True)
        ]
        text = "\n".join([",".join("yabcd"[: width + 1]), *lines, ""])
        table = read_pasted(text, Plan())
        assert_array_equal(table.grid.numbers[:, 1:], values, err_msg=text)
