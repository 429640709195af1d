import numpy as np
import pytest

from aucuba_engine.plan import Plan
from aucuba_engine.reading.files import read_pasted, read_table
from aucuba_engine.reading.prepare import prepare
from aucuba_engine.report.notice import Refusal

MARKER = [round(0.07 + n * 37 % 101 / 50, 2) for n in range(30)]
AGE = [31 + n * 11 % 47 for n in range(30)]
OUTCOME = [int(n % 3 == 0) for n in range(30)]
MEANS = f"{np.mean(MARKER):.3f},{np.mean(AGE):.1f}"
POOR_MEANS = f"{np.mean(MARKER[::3]):.3f},{np.mean(AGE[::3]):.1f}"
CODED = "".join(f"{y},{x},{age}\n" for y, x, age in zip(OUTCOME, MARKER, AGE, strict=True))
WORDED = "".join(("Poor" if line[0] == "1" else "Good") + line[1:] for line in CODED.splitlines(True))
NAMED = "".join(f"P{n:02},{line}" for n, line in enumerate(CODED.splitlines(True)))
HEADER = "outcome,marker,age\n"
TABLES = {"coded": HEADER + CODED, "worded": HEADER + WORDED, "named": "id," + HEADER + NAMED}


def read(text, **plan):
    return read_pasted(text, Plan(**plan))


@pytest.mark.parametrize(
    ("table", "beneath"),
    [
        ("worded", f",{MEANS}"),
        ("worded", f"Mean,{MEANS}\nSD,{np.std(MARKER, ddof=1):.2f},{np.std(AGE, ddof=1):.2f}"),
        ("worded", f"平均值,{MEANS}"),
        ("worded", f"All patients,{MEANS}"),
        ("worded", f"Median,{np.median(MARKER):.3f},{np.median(AGE)}\nMax,{max(MARKER)},{max(AGE)}"),
        ("worded", "\nMean,1.5,44"),
        ("worded", f"\nPoor,{POOR_MEANS}"),
        ("worded", "\n,n,\nGood,20,\nPoor,10,"),
        ("worded", "\nGood,favourable outcome,\nPoor,dead or dependent,"),
        ("worded", "Values are from the first sample,,"),
        ("worded", "Note: fasting, venous, first sample"),
        ("worded", "Mean ± SD,1.1 ± 0.6,54 ± 14"),
        ("worded", HEADER),
        ("coded", f"0.333,{MEANS}"),
        ("coded", f"10,{sum(MARKER):.2f},{sum(AGE)}"),
        ("coded", "30,30,30"),
        ("coded", "Total,12,3"),
        ("coded", "\n1,dead,\n0,alive,"),
        ("coded", "1,= dead,\n0,= alive,"),
        ("coded", "1=dead,0=alive,"),
        ("named", f"Mean,0.33,{MEANS}"),
        ("named", f"Median,0,{np.median(MARKER):.3f},{np.median(AGE)}"),
        ("named", f"Min,0,{min(MARKER)},{min(AGE)}\nMax,1,{max(MARKER)},{max(AGE)}"),
        ("named", "\nKey,1,yes,\n,0,no,"),
        ("named", "数据来自首次采样,,,"),
    ],
)
def test_what_is_no_patient_is_skipped_and_listed(table, beneath):
    found = read(f"{TABLES[table]}{beneath}\n")
    assert found.row_numbers.tolist() == list(range(2, 32))
    assert len(found.skipped_rows) == len(beneath.split("\n")) - beneath.split("\n").count("")
    assert "skipped_rows" in [notice.code for notice in found.notices]


@pytest.mark.parametrize(
    ("table", "beneath"),
    [
        ("worded", "Poor,,"),
        ("worded", ",0.5,44"),
        ("worded", "lost,0.5,44"),
        ("worded", "N,0.5,"),
        ("worded", "\nlost,0.5,"),
        ("worded", "Poor,haemolysed,"),
        ("worded", "Poor,not done: too little blood,"),
        ("worded", "Poor,haemolysed,unknown"),
        ("worded", "\nPoor,haemolysed,\nGood,0.4,33"),
        ("worded", "\nPoor,55.5,"),
        ("worded", "NA,NA,NA"),
        ("worded", f"Good,{np.mean(MARKER):.2f},{np.mean(AGE):.0f}"),
        ("coded", f"0,,{np.mean(AGE):.0f}"),
        ("coded", "2,0.5,44"),
        ("named", "Max,1,0.5,"),
        ("named", "N-1,0,0.5,44"),
        ("named", ",1,0.5,44"),
        ("named", "P30,,,"),
    ],
)
def test_an_unusual_patient_is_kept(table, beneath):
    assert read(f"{TABLES[table]}{beneath}\n").skipped_rows == ()


def test_subtotals_and_section_titles_between_groups():
    lines = WORDED.splitlines(True)
    good, poor = ("".join(line for line in lines if line.startswith(word)) for word in ("Good", "Poor"))
    table = read(f"{HEADER}Cases,,\n{poor}Mean,{POOR_MEANS}\n\nControls,,\n{good}")
    assert prepare(table, Plan())["outcome"].levels.codes.tolist() == [1] * 10 + [0] * 20
    assert table.headers == ("outcome", "marker", "age")


def test_the_only_event_is_kept_though_its_marker_is_missing():
    assert read(f"{HEADER}{WORDED.replace('Poor', 'Good')}\nPoor,,\n").skipped_rows == ()


def test_total_can_be_a_category():
    rows = "".join(
        f"{'total' if n % 14 == 1 else 'partial'},{line}" for n, line in enumerate(CODED.splitlines(True))
    )
    assert len(read(f"surgery,{HEADER}{rows}").row_numbers) == 30


@pytest.mark.parametrize(
    ("above", "names", "header_row"),
    [
        (f"Admissions,,\n,,\n{HEADER}", "outcome|marker|age", 3),
        (f"Exported:,2024-01-31,\nWard,East,\n{HEADER}", "outcome|marker|age", 3),
        (f"sep=,\n{HEADER}", "outcome|marker|age", 2),
        (f"{HEADER}-,mg/L,years\n", "outcome|marker|age", 1),
        (f"{HEADER},-,-\n", "outcome|marker|age", 1),
        (f"Details,Values,\n{HEADER}", "outcome|marker|age", 2),
        (f"Details,Values,Values\n{HEADER}", "outcome|marker|age", 2),
        ("outcome,Values,\n,marker,age\n", "outcome|marker|age", 1),
        (",Day 1,Day 3\noutcome,CRP,CRP\n", "outcome|Day 1 CRP|Day 3 CRP", 2),
        (' outcome ,"serum\nmarker",age\n', "outcome|serum marker|age", 1),
        ("outcome,CRP,CRP\n", "outcome|CRP (1)|CRP (2)", 1),
        ("outcome,,age\n", "outcome|(B)|age", 1),
        ("Title,,\noutcome,2019,2020\n", "outcome|2019|2020", 2),
        ("", "(A)|(B)|(C)", None),
    ],
)
@pytest.mark.parametrize("body", [WORDED, CODED], ids=["worded", "coded"])
def test_headers(above, names, header_row, body):
    table = read(above + body)
    assert ("|".join(table.headers), len(table.row_numbers)) == (names, 30)
    if "Values,\n," not in above:
        assert table.header_row == header_row
    assert read(above + body, header_row=table.header_row).headers == table.headers


@pytest.mark.parametrize("first", ["Good,haemolysed,", "lost,haemolysed,44", "Poor,NA,NA"])
def test_an_unusual_first_patient_is_no_header(first):
    table = read(f"{HEADER}{first}\n{WORDED}")
    assert (table.headers, len(table.row_numbers)) == (("outcome", "marker", "age"), 31)


def test_a_repeated_name_is_not_resolved_silently():
    with pytest.raises(Refusal, match=r"CRP \(2\)"):
        prepare(read("outcome,CRP,CRP\n" + CODED), Plan())["CRP"]


def test_the_header_row_can_be_chosen():
    assert read(TABLES["coded"], header_row=2).headers == ("1", "0.07", "31")
    with pytest.raises(Refusal, match="row 99"):
        read(TABLES["coded"], header_row=99)


def test_merged_cells_and_an_offset_table(workbook):
    rows = [[], [None, "group", "Day 1", None, "Day 3", None], [None, None, "CRP", "PCT", "CRP", "PCT"]]
    rows += [[None, {0: "case", 3: "control"}.get(n), n + 0.5, 2 * n, 7 - n, n * n] for n in range(6)]
    table = read_table(workbook({"s": rows}, ["B2:B3", "C2:D2", "E2:F2", "B4:B6", "B7:B9"]), Plan())
    assert table.headers == ("group", "Day 1 CRP", "Day 1 PCT", "Day 3 CRP", "Day 3 PCT")
    assert table.row_numbers.tolist() == list(range(4, 10))
    assert prepare(table, Plan())["group"].levels.codes.tolist() == [0, 0, 0, 1, 1, 1]
