"""Worksheets filled from the top. openpyxl writes everything but the rows.

The rows are written here because openpyxl is many times slower at them, passes them through a temporary
file, and takes text that starts with "=" for a formula.
"""

import functools
import io
import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO, Literal, NamedTuple
from xml.sax.saxutils import escape, quoteattr

import msgspec
from openpyxl import Workbook
from openpyxl.cell import Cell as StyleHolder
from openpyxl.drawing.image import Image
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.xdr import XDRPositiveSize2D
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.writer.excel import ExcelWriter

from aucuba_engine.export.text import is_wide, printable, unused_name
from aucuba_engine.export.xlsx_printing import set_up_printing

# A cell's XML after its address, or "" for none.
Cell = str
LONGEST_TEXT = 32_767
# Widths are in Excel's unit, the width of a digit; heights are in points.
NARROWEST, WIDEST, PROSE_WIDTH, PICTURE_WIDTH = 9, 44, 110, 68
FONT_SIZE, LINE, TALLEST_ROW = 11, 15, 409
POINTS_PER_DIGIT, EMU_PER_POINT = 5.25, 12_700


class Look(NamedTuple):
    number_format: str = "General"
    align: Literal["left", "right"] = "left"
    bold: bool = False
    size: int = FONT_SIZE
    colour: str = "000000"
    # Where the cell stands: in a table's header or body, or among the sentences.
    place: Literal["header", "body", "prose"] = "prose"


class Picture(NamedTuple):
    png: bytes
    width: float
    height: float
    caption: str


@functools.lru_cache(4096)
def text_length(text: str) -> float:
    """About how many digits wide the longest line of `text` is."""
    return max(
        sum(2.1 if is_wide(c) else 1.25 if c.isupper() else 1 for c in line) for line in text.split("\n")
    )


class Sheet:
    def __init__(self, book: "Book", name: str) -> None:
        self.book = book
        self.name = name
        self.worksheet = book.workbook.create_sheet(name)
        self._rows: list[str] = []
        self._links: list[str] = []
        self._widths: dict[int, float] = {}
        # These wait for the columns' final widths: rows whose text may wrap, and lines across the sheet.
        self._wrapped: dict[int, dict[int, str]] = {}
        self._prose: dict[int, tuple[str, Look]] = {}
        self._pictures: dict[int, Sequence[Picture]] = {}

    @property
    def row_count(self) -> int:
        return len(self._rows)

    def add_columns(self, columns: Sequence[Sequence[Cell]]) -> None:
        numbers = [f'{len(self._rows) + row}"' for row in range(1, len(columns[0]) + 1)]
        parts: list[Iterable[str]] = []
        for place, cells in enumerate(columns, 1):
            start = f'<c r="{get_column_letter(place)}'
            if all(cells):
                parts += [start] * len(cells), numbers, cells
            else:
                parts.append([cell and start + row + cell for row, cell in zip(numbers, cells, strict=True)])
        self._rows += map("".join, zip(*parts, strict=True))

    def add_row(self, cells: Iterable[Cell]) -> None:
        self.add_columns([[cell] for cell in cells])

    def add_header(self, titles: Sequence[str], looks: Sequence[Look], *, frozen: bool) -> None:
        self.add_row(map(self.book.text, titles, looks))
        self._wrapped[len(self._rows)] = dict(enumerate(titles))
        if frozen:
            self.worksheet.freeze_panes = f"A{len(self._rows) + 1}"
            self.worksheet.print_title_rows = f"{len(self._rows)}:{len(self._rows)}"

    def add_line(self, text: str, look: Look, link: "Sheet | None" = None) -> None:
        """Text that runs across the columns."""
        self.add_row([self.book.text(text, look)])
        self._prose[len(self._rows)] = (text, look)
        if link:
            place = quoteattr(f"{quote_sheetname(link.name)}!A1")
            self._links.append(f'<hyperlink ref="A{len(self._rows)}" location={place}/>')

    def add_gap(self) -> None:
        if self._rows and self._rows[-1]:
            self._rows.append("")

    def add_pictures(self, pictures: Sequence[Picture]) -> None:
        """Two abreast, under their captions in one tall row, so that no page break cuts them."""
        for start in range(0, len(pictures), 2):
            self._rows.append(" ")
            self._pictures[len(self._rows)] = pictures[start : start + 2]
            self.add_gap()

    def widen(self, column: int, length: float) -> None:
        self._widths[column] = min(max(self._widths.get(column, NARROWEST), length + 2.5), WIDEST)

    def make_room(self, column: int, row: int, text: str) -> None:
        """For `text` in a cell: by the column's width if it can be, and otherwise by the row's height."""
        length = text_length(text)
        self.widen(column, length)
        if length + 2.5 > WIDEST or "\n" in text:
            self._wrapped.setdefault(row, {})[column] = text

    def finish(self) -> dict[int, float]:
        """Set the columns and the printed page, and return the heights of the rows that need one."""
        widths = [self._widths.get(column, NARROWEST) for column in range(max(self._widths, default=0) + 1)]
        span = _columns_to_cover(widths, 0, PROSE_WIDTH)
        heights = {number: self._place_pictures(number, widths) for number in self._pictures}
        for number, (text, look) in self._prose.items():
            self._merge(number, 0, span)
            scale = look.size / FONT_SIZE
            # Running text is narrower than as many digits.
            heights[number] = LINE * scale * _lines(text, 1.05 * sum(widths[:span]) / scale) + 2
        for number, texts in self._wrapped.items():
            heights[number] = LINE * max(_lines(text, 0.9 * (widths[i] - 1)) for i, text in texts.items()) + 2
        for column, width in enumerate(widths, 1):
            self.worksheet.column_dimensions[get_column_letter(column)].width = width
        self.worksheet.sheet_view.showGridLines = False
        rows = [heights.get(number, LINE) if cells else None for number, cells in enumerate(self._rows, 1)]
        set_up_printing(self.worksheet, POINTS_PER_DIGIT * sum(widths), rows, LINE)
        return heights

    def _place_pictures(self, row: int, widths: list[float]) -> float:
        """Returns the height that their row needs."""
        pictures, start, tallest, cells = self._pictures[row], 0, 0.0, []
        above = LINE * max(_lines(picture.caption, 0.9 * PICTURE_WIDTH) for picture in pictures) + 4
        for png, width, height, caption in pictures:
            scale = min(1, (TALLEST_ROW - 4 - above) / height, POINTS_PER_DIGIT * PICTURE_WIDTH / width)
            image = Image(io.BytesIO(png))
            image.anchor = OneCellAnchor(
                AnchorMarker(col=start, row=row - 1, rowOff=above * EMU_PER_POINT),
                XDRPositiveSize2D(*(round(side * scale * EMU_PER_POINT) for side in (width, height))),
            )
            self.worksheet.add_image(image)
            cells.append(
                f'<c r="{get_column_letter(start + 1)}{row}"{self.book.text(caption, Look(bold=True))}'
            )
            end = _columns_to_cover(widths, start, PICTURE_WIDTH)
            self._merge(row, start, end)
            start, tallest = end, max(tallest, height * scale)
        self._rows[row - 1] = "".join(cells)
        return above + tallest + 4

    def _merge(self, row: int, start: int, end: int) -> None:
        self.worksheet.merged_cells.add(f"{get_column_letter(start + 1)}{row}:{get_column_letter(end)}{row}")

    def write(self, file: IO[bytes], shell: str, heights: dict[int, float]) -> None:
        """`shell` is openpyxl's XML for this sheet, which has no rows."""
        before, after = re.split(r"<sheetData ?/>|<sheetData></sheetData>", shell)
        file.write(f"{re.sub('<dimension [^>]*>', self._dimension(), before)}<sheetData>".encode())
        sized = {n: f' ht="{min(height, TALLEST_ROW):.1f}" customHeight="1"' for n, height in heights.items()}
        for start in range(0, len(self._rows), 2000):
            rows = enumerate(self._rows[start : start + 2000], start + 1)
            file.write("".join(f'<row r="{n}"{sized.get(n, "")}>{cells}</row>' for n, cells in rows).encode())
        if self._links:
            after = after.replace(
                "</mergeCells>", f"</mergeCells><hyperlinks>{''.join(self._links)}</hyperlinks>"
            )
        file.write(f"</sheetData>{after}".encode())

    def _dimension(self) -> str:
        last = get_column_letter(len(self.worksheet.column_dimensions))
        return f'<dimension ref="A1:{last}{max(len(self._rows), 1)}"/>'


class Book:
    def __init__(self) -> None:
        self.workbook = Workbook()
        self.workbook.remove(self.workbook.worksheets[0])
        self.workbook.properties.creator = "Aucuba"
        self._sheets: list[Sheet] = []
        # Excel keeps this name for itself.
        self._names = {"history", ""}
        self._styles: dict[Look, int] = {}

    def add_sheet(self, wanted: str) -> Sheet:
        allowed = " ".join(re.sub(r"[\[\]:*?/\\：？＊／＼［］]|[^\0-\uffff]", " ", printable(wanted)).split())
        self._sheets.append(Sheet(self, unused_name(allowed, self._names, 31)))
        return self._sheets[-1]

    def text(self, text: str, look: Look) -> Cell:
        # Excel reads "_x0041_" as "A" unless its first underscore is itself written that way.
        literal = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", escape(printable(text)[:LONGEST_TEXT]))
        # The text format keeps "=1+1" from turning into a formula when someone edits the cell.
        style = self._style(look._replace(number_format="@") if len(text) < 255 else look)
        return f' s="{style}" t="inlineStr"><is><t xml:space="preserve">{literal}</t></is></c>'

    def numbers(self, values: Sequence[float], look: Look) -> list[Cell]:
        """The cell of a value that is not finite is no valid one."""
        start = f' s="{self._style(look)}"><v>'
        # Ten times quicker than `repr`, and as exact.
        spelled = msgspec.json.encode(values)[1:-1].decode().replace(",", f"</v></c>,{start}")
        return f"{start}{spelled}</v></c>".split(",")[: len(values)]

    def save(self, file: IO[bytes]) -> None:
        parts = {
            f"xl/worksheets/sheet{n}.xml": (sheet, sheet.finish()) for n, sheet in enumerate(self._sheets, 1)
        }
        shell = io.BytesIO()
        ExcelWriter(self.workbook, zipfile.ZipFile(shell, "w")).save()
        with (
            zipfile.ZipFile(shell) as source,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
        ):
            for name in source.namelist():
                if name in parts:
                    sheet, heights = parts[name]
                    with target.open(name, "w") as part:
                        sheet.write(part, source.read(name).decode(), heights)
                else:
                    target.writestr(name, source.read(name), zipfile.ZIP_STORED if ".png" in name else None)

    def _style(self, look: Look) -> int:
        if look not in self._styles:
            holder = StyleHolder(self.workbook.worksheets[0], 1, 1)
            holder.number_format = look.number_format
            holder.font = Font("Calibri", look.size, look.bold, color=look.colour)
            left, header = look.align == "left", look.place == "header"
            level = {"header": "bottom", "body": "center", "prose": "top"}[look.place]
            # The indent keeps words clear of the numbers in the column before.
            indent = int(left and look.place != "prose")
            holder.alignment = Alignment(look.align, level, wrap_text=left or header, indent=indent)
            if header:
                holder.border = Border(top=Side("thin"), bottom=Side("thin"))
                holder.fill = PatternFill("solid", "EEF2F5")
            self._styles[look] = holder.style_id
        return self._styles[look]


def _columns_to_cover(widths: list[float], start: int, wanted: float) -> int:
    """The end of the run of columns from `start` that is `wanted` wide. `widths` grows if it must."""
    if (short := wanted - sum(widths[start:])) > 0:
        widths.append(max(short, 2) + 0.01)
    return next(end for end in range(start, len(widths) + 1) if sum(widths[start:end]) >= wanted)


def _lines(text: str, width: float) -> int:
    return sum(max(math.ceil(text_length(line) / width), 1) for line in text.split("\n"))
