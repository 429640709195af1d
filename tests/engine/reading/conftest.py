import openpyxl
import pytest

from aucuba_engine.plan import Plan
from aucuba_engine.reading.files import read_table


@pytest.fixture
def read_text(tmp_path):
    def read(text, encoding="utf-8", plan=None, name="data.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_table(tmp_path / name, plan or Plan())

    return read


@pytest.fixture
def workbook(tmp_path):
    def write(sheets, merged=()):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return write
