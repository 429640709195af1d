"""Text files: comma-separated and the like."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import charset_normalizer
import numpy as np

from aucuba_engine.reading.grid import Grid, build_grid, check_size, wrong_type
from aucuba_engine.reading.table import RawTable
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal

ENCODINGS = ("utf_8", "utf_16", "gb18030", "cp932", "cp1252")
SEPARATORS = ("\t", ";", ",", "|")
_PIECE = 1_000_000
_LINE_END = re.compile(r"\r\n?|\n")
_NOT_A_TABLE = re.compile(r"\s*(%PDF|\{\\rtf|<(\?xml|!doctype|html|table|meta))", re.IGNORECASE)


def decode(source: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that gave it."""
    if encoding is None:
        matches = charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS), threshold=1)
        if not matches:
            raise wrong_type(source)
        # Valid UTF-8 is no accident, yet the library ranks Windows-1252 higher for a table with "≥" or "−".
        best = max(matches, key=lambda match: match.encoding == "utf_8")
        return str(best).removeprefix("\ufeff"), best.encoding
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError):
        text = Message("{file} is not written in the encoding {encoding}.", file=source, encoding=encoding)
        raise Refusal(text) from None


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, a piece at a time: any work on all of a large text would hold up the window."""
    start = 0
    while start < len(text):
        end = found.end() if (found := _LINE_END.search(text, start + _PIECE)) else len(text)
        yield text[start:end]
        start = end


class Delimited:
    def __init__(self, source: str, text: str, separator: str | None, encoding: str | None = None) -> None:
        if "\0" in text or _NOT_A_TABLE.match(text):
            raise wrong_type(source)
        self.source, self.encoding = source, encoding
        self._pieces = [*_pieces(text.removesuffix("\x1a"))]
        self.separator = separator or self._find_separator()
        self._widths: list[int] = []

    def _records(self, separator: str, pieces: int | None = None) -> Iterator[list[str]]:
        lines = itertools.chain.from_iterable(io.StringIO(piece, "") for piece in self._pieces[:pieces])
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    def _count(self, mark: str) -> int:
        return sum(piece.count(mark) for piece in self._pieces)

    def _find_separator(self) -> str:
        def agreeing_rows(separator: str) -> int:
            try:
                widths = Counter(map(len, itertools.islice(self._records(separator, 2), 200)))
            except csv.Error:
                return 0
            return max((count for width, count in widths.items() if width > 1), default=0)

        best = max(SEPARATORS, key=agreeing_rows)
        return best if agreeing_rows(best) else " "

    def grid(self, rows: int | None = None) -> Grid:
        check_size(self.source, self._count("\n"), 1)
        check_size(self.source, 1 + self._count(self.separator) // 1000, 1000)
        self._widths = []

        def measured() -> Iterator[list[str]]:
            for record in itertools.islice(self._records(self.separator), rows):
                self._widths.append(len(record))
                yield record

        try:
            return build_grid(self.source, measured(), all_text=True)
        except csv.Error:
            raise self._open_quote(len(self._widths) + 1) from None
        except ValueError:
            text = Message("“{separator}” can't be the separator.", separator=self.separator)
            raise Refusal(text) from None

    def checked(self, table: RawTable, grid: Grid) -> RawTable:
        """Refuses rows whose cells have slipped into other columns, or into one another."""
        widths, rows = np.array(self._widths), table.row_numbers - 1
        width = int(widths[table.header_row - 1] if table.header_row else np.median(widths[rows]))
        if (
            self._count("\n") + self._count("\r")
            > len(widths) * (1 + any("\r\n" in piece for piece in self._pieces)) - 1
        ):
            tight = re.compile(re.escape(self.separator) + r"(?! [^\W\d])")
            for code, cell in enumerate(grid.texts):
                if "\n" in cell and len(tight.findall(cell)) >= max(cell.strip().count("\n"), 1) * (
                    width - 1
                ):
                    raise self._open_quote(int((grid.codes == code).any(axis=1).argmax()) + 1)
        longer = rows[widths[rows] > width]
        # An empty last cell proves nothing where every row ends with a separator.
        slipped = grid.filled()[longer, width:].any(axis=1) | (2 * len(longer) < len(rows))
        if slipped.any():
            text = Message(
                "Row {row} of {file} has more cells than there are column names. Look there for a stray "
                "“{separator}”.",
                row=str(longer[slipped][0] + 1),
                file=self.source,
                separator=self.separator,
            )
            raise Refusal(text)
        shorter = rows[widths[rows] < width]
        if shorter.tolist() == [len(widths) - 1] and not self._pieces[-1].endswith(("\n", "\r")):
            raise Refusal(Message("{file} breaks off in row {row}.", file=self.source, row=str(len(widths))))
        # Some programs leave out empty last cells in every row; a few short rows have lost a separator.
        if 20 * len(shorter) <= max(len(rows), 20) or self.separator == " ":
            return replace(
                table, doubtful_rows=tuple(sorted({*table.doubtful_rows, *(shorter + 1).tolist()}))
            )
        return table

    def _open_quote(self, row: int) -> Refusal:
        return Refusal(
            Message(
                "A quotation mark in row {row} of {file} is never closed.", row=str(row), file=self.source
            )
        )
