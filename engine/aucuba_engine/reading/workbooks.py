"""Excel and OpenDocument workbooks.

The reader library lays a sheet out in full, and ends the process if memory runs out. So each sheet is
measured before it is read.
"""

import functools
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from aucuba_engine.reading.grid import MAX_BYTES, Grid, build_grid, check_size, damaged, too_large, wrong_type
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)
_CHUNK = 1 << 18
# Cells that are only formatted end in "/>", and take no room.
_FAR_CELL = re.compile(rb"""r=["']([A-Z]{2,})(\d+)["'][^>/]*>\s*<[^/]""")
_LAST_CELL = re.compile(rb""".*r=["'][A-Z]+(\d+)["'][^>/]*>\s*<[^/]""", re.DOTALL)
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([ /][^>]*)?>")
_ODS_REPEAT = re.compile(rb'-repeated="(\d+)"')


class Workbook:
    def __init__(self, source: str, data: bytes) -> None:
        self._source = source
        self._archive: zipfile.ZipFile | None = None
        with self._refusing():
            if data.startswith(b"PK"):
                self._archive = zipfile.ZipFile(io.BytesIO(data))
                self._check_archive(self._archive, len(data))
            elif not any(
                name.encode("utf-16-le") in data for name in ("Workbook", "Book", "EncryptedPackage")
            ):
                raise wrong_type(source)
            elif "EncryptedPackage".encode("utf-16-le") in data:
                raise calamine.PasswordError
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)
        if not sheets:
            raise Refusal(Message("{file} is empty.", file=source))

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except calamine.PasswordError:
            text = Message("{file} is protected by a password. Save a copy without one.", file=self._source)
            raise Refusal(text) from None
        except (calamine.CalamineError, ElementTree.ParseError, *ZIP_ERRORS):
            raise damaged(self._source) from None
        except BaseException as error:
            # The library's own failures have no class that can be imported.
            if type(error).__name__ == "PanicException":
                raise damaged(self._source) from None
            raise

    def _check_archive(self, archive: zipfile.ZipFile, packed: int) -> None:
        unpacked, names = sum(member.file_size for member in archive.infolist()), archive.namelist()
        if unpacked > min(3 * MAX_BYTES, 50_000_000 + 200 * packed):
            raise too_large(self._source)
        if "content.xml" in names:
            if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                raise calamine.PasswordError
            self._measure_ods(archive)
        elif "encrypted-package" in names:
            raise calamine.PasswordError
        elif "xl/workbook.xml" not in names:
            raise wrong_type(self._source)

    def _measure_ods(self, archive: zipfile.ZipFile) -> None:
        row = column = height = width = earlier_cells = 0
        for chunk in _chunks(archive, "content.xml", b"<"):
            for tag, attributes in _ODS_TAG.findall(chunk):
                repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
                if tag == b"table":
                    earlier_cells, row, height, width = earlier_cells + height * width, 0, 0, 0
                elif tag == b"table-row":
                    row, column = row + repeat, 0
                else:
                    column += repeat
                    if b"value-type" in attributes:
                        height, width = row, max(width, column)
            # All its sheets are read at once, so they share the limit.
            check_size(self._source, height, width)
            check_size(self._source, (earlier_cells + height * width) // 1000, 1000)

    def _measure_xlsx(self, archive: zipfile.ZipFile, sheet: str) -> bool:
        """Checks the sheet's size, and says whether it has merged cells."""
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{name}"))
            for name in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
        link = {name.rpartition("}")[2]: value for name, value in entry.items()}["id"]
        target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
        member = {name.lower(): name for name in archive.namelist()}[
            (target[1:] if target.startswith("/") else f"xl/{target}").lower()
        ]
        height, width, merged = 0, 26, False
        for chunk in _chunks(archive, member, b"row>"):
            # Two capitals together are much quicker to rule out than the pattern.
            capital = np.frombuffer(chunk, np.uint8) - np.uint8(ord("A")) < 26
            if (capital[1:] & capital[:-1]).any() and (far := _FAR_CELL.findall(chunk)):
                letters, rows = map(set, zip(*far, strict=True))
                last = max(letters, key=lambda name: (len(name), name))
                width = max(width, functools.reduce(lambda total, letter: 26 * total + letter - 64, last, 0))
                height = max(height, *map(int, rows))
            if last_cell := _LAST_CELL.match(chunk):
                height = max(height, int(last_cell[1]))
            check_size(self._source, height, width)
            merged = merged or b"mergeCell" in chunk
        return merged

    def grid(self, sheet: str, rows: int | None = None) -> Grid:
        with self._refusing():
            merged = self._archive is None
            if self._archive and "xl/workbook.xml" in self._archive.namelist():
                merged = self._measure_xlsx(self._archive, sheet)
            cells = self._book.get_sheet_by_name(sheet, load_merged_cells=merged)
            if cells.start is None:
                return build_grid(self._source, [])
            margin = [""] * cells.start[1]
            lines = ([*margin, *line] for line in cells.iter_rows()) if margin else cells.iter_rows()
            grid = build_grid(self._source, itertools.islice(lines, rows))
            # A cell merged down several rows belongs to each of them.
            for (top, left), (bottom, _) in cells.merged_cell_ranges if merged else ():
                if top < len(grid.codes) and left < grid.codes.shape[1]:
                    below = np.s_[top : bottom + 1, left]
                    grid.numbers[below], grid.codes[below] = grid.numbers[top, left], grid.codes[top, left]
        return grid


def _chunks(archive: zipfile.ZipFile, member: str, boundary: bytes) -> Iterator[bytes]:
    """The member in pieces that are cut at `boundary`."""
    rest = b""
    with archive.open(member) as stream:
        while data := stream.read(_CHUNK):
            cut = data.rfind(boundary) if boundary in data else len(data)
            yield rest + data[:cut]
            rest = data[cut:]
    yield rest
