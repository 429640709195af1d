import csv
import io

import lxml.html

from aucuba_engine.export.clipboard import table_html, table_tsv
from aucuba_engine.report.message import Message
from aucuba_engine.report.table import Field, Table
from aucuba_engine.report.table_text import TableText
from aucuba_engine.stats.intervals import Estimate


def test_html_reads_as_on_screen_and_marks_text_as_text(results, names):
    table = results.reports[0].tables[0]
    words = TableText(table, "en")
    title, header, *rows = lxml.html.fromstring(table_html(table, "en")).iter("tr")
    body, notes = rows[: len(table)], rows[len(table) :]
    assert title.text_content() == "Area under the curve"
    assert [cell.text for cell in header] == [words.header(column) for column in range(words.shape[1])]
    assert [row[0].text for row in body] == list(names)
    assert [cell.text for cell in body[1]] == [words.cell(1, column) for column in range(words.shape[1])]
    assert [note.text_content() for note in notes] == words.footnotes
    formats = [cell.get("style").rpartition("mso-number-format:")[2] for cell in body[1][:4]]
    assert formats == [r"'\@'", r"'\#\,\#\#0'", r"'\@'", r"'0\.000'"]


def test_tsv_starts_no_formula_and_keeps_its_shape():
    fields = [Field("name", "@x", "text"), Field("gain", "Gain"), Field("z", "z")]
    names = ["=1+1", " +1", "-a", '"=A1"', "a\tb\nc", "<b>x"]
    rows = [{"name": name, "gain": Estimate(-0.1, -0.2, 0.3), "z": -2.0} for name in names]
    text = table_tsv(Table.of("t", Message("T"), fields, rows), "en")
    title, header, *body = csv.reader(io.StringIO(text), "excel-tab")
    assert (title, header) == (["T"], ["'@x", "Gain (95% CI)", "z"])
    assert [row[0] for row in body] == ["'=1+1", "'+1", "'-a", '"=A1"', "a b c", "<b>x"]
    assert {tuple(row[1:]) for row in body} == {("−0.100 (−0.200 to 0.300)", "-2.000")}
