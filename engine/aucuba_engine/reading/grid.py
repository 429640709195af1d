"""A sheet of untyped cells, held in two arrays, and the limits on its size."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property

import numpy as np

from aucuba_engine.reading.values import spell
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal
from aucuba_engine.stats.arrays import Bools, Floats, Ints

MAX_ROWS = 3_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 60_000_000
MAX_BYTES = 1_000_000_000
MOST_DECIMALS = 30
_BLOCK_CELLS = 10_000
_POWERS_OF_TEN = np.array([10**power for power in range(16)], float)


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows by columns. A cell is a number, or text, or (NaN with code 0) empty.

    A positive code is the place of the cell's text in `texts`. A negative one says how a text file wrote
    the number: -2 x its decimals, less 1 if its mark was a comma.
    """

    numbers: Floats
    codes: Ints
    texts: tuple[str, ...]

    def filled(self) -> Bools:
        return (self.codes > 0) | ~np.isnan(self.numbers)

    @cached_property
    def plain(self) -> list[bool]:
        """Which columns hold only numbers that can be read in one way. All at once, for there may be 50,000."""
        found: list[bool] = []
        size = _BLOCK_CELLS // max(len(self.codes), 1) + 1
        for block in (np.s_[:, start : start + size] for start in range(0, self.codes.shape[1], size)):
            marked, in_doubt = _marks(self.numbers[block], self.codes[block])
            settled = (marked["."] ^ in_doubt["."]).any(axis=0) | ~in_doubt["."].any(axis=0)
            found += np.ravel(settled & ~(marked[","] | (self.codes[block] > 0)).any(axis=0)).tolist()
        return found

    def text(self, row: int, column: int) -> str:
        """The cell as it stood in the file."""
        number, code = float(self.numbers[row, column]), int(self.codes[row, column])
        if code >= 0:
            return self.texts[code] if np.isnan(number) else spell(number)
        decimals, comma = divmod(-code, 2)
        return f"{number:.{decimals}f}".replace(".", "," if comma else ".")

    def take(self, rows: Ints, columns: Ints) -> "Grid":
        # Transposed, so that each column stays in one piece of memory.
        place = np.ix_(columns, rows)
        return Grid(self.numbers.T[place].T, self.codes.T[place].T, self.texts)


def written_marks(numbers: Floats, codes: Ints) -> tuple[set[str], dict[str, Bools]]:
    """The decimal marks that a text file's numbers prove, and for each mark the cells like 1.234."""
    marked, in_doubt = _marks(numbers, codes)
    return {mark for mark in marked if (marked[mark] ^ in_doubt[mark]).any()}, in_doubt


def _marks(numbers: Floats, codes: Ints) -> tuple[dict[str, Bools], dict[str, Bools]]:
    written, size = codes < 0, abs(numbers)
    comma = written & (codes & 1).astype(bool)
    could_be_thousands = ((codes == -6) | (codes == -7)) & (size >= 1) & (size < 1000)
    marked = {".": written ^ comma, ",": comma}
    return marked, {mark: cells & could_be_thousands for mark, cells in marked.items()}


def too_large(source: str) -> Refusal:
    return Refusal(
        Message(
            "{file} is too large. The limits are {rows} rows, {columns} columns, {cells} cells and 1 GB.",
            file=source,
            rows=MAX_ROWS,
            columns=MAX_COLUMNS,
            cells=MAX_CELLS,
        )
    )


def damaged(source: str) -> Refusal:
    return Refusal(Message("{file} is damaged or incomplete. Save or copy it again.", file=source))


def wrong_type(source: str) -> Refusal:
    return Refusal(
        Message("{file} is not a kind of file that Aucuba reads. Save it as .xlsx or .csv.", file=source)
    )


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise too_large(source)


class _TextCodes(dict[object, int]):
    def __init__(self) -> None:
        self.texts = [""]

    def __missing__(self, cell: object) -> int:
        if isinstance(cell, datetime) and cell.time() == time():
            text = str(cell.date())
        else:
            text = spell(cell) if isinstance(cell, bool) else "" if cell is None else str(cell)
        self[cell] = code = len(self.texts) if text.strip() else 0
        if code:
            self.texts.append(text)
        return code


def build_grid(source: str, rows: Iterable[Sequence[object]], *, all_text: bool = False) -> Grid:
    """`all_text` says that the rows come from a text file, whose numbers are still spelled out."""
    text_codes, blocks, height, width = _TextCodes(), [], 0, 0
    for block in _blocks(rows):
        lengths = np.fromiter(map(len, block), np.intp, len(block))
        height, width = height + len(block), max(width, lengths.max())
        check_size(source, height, width)
        cells = list(itertools.chain.from_iterable(block))
        is_number, numbers, codes = (_written_numbers if all_text else _stored_numbers)(cells)
        others = itertools.compress(cells, (~is_number).tolist())
        codes[~is_number] = np.fromiter(map(text_codes.__getitem__, others), np.int32)
        blocks.append((lengths, is_number, numbers, codes))
    shape, top = (height, width), 0
    grid = Grid(np.full(shape, np.nan, order="F"), np.zeros(shape, np.int32, "F"), tuple(text_codes.texts))
    for lengths, is_number, numbers, codes in blocks:
        span, present = slice(top, top + len(lengths)), np.arange(width) < lengths[:, None]
        grid.codes[span][present] = codes
        present[present.copy()] = is_number
        grid.numbers[span][present] = numbers
        top = span.stop
    return grid


def _blocks(rows: Iterable[Sequence[object]]) -> Iterator[list[Sequence[object]]]:
    # In blocks, so that a large file never exists as Python objects all at once.
    rows, size = iter(rows), 16
    while block := list(itertools.islice(rows, size)):
        yield block
        size = 1 + _BLOCK_CELLS // max(len(block[-1]), 15)


def _stored_numbers(cells: list[object]) -> tuple[Bools, Floats, Ints]:
    flags = bytes(map({float, int}.__contains__, map(type, cells)))
    numbers = np.fromiter(itertools.compress(cells, flags), float)
    numbers[np.isinf(numbers)] = np.nan
    return np.frombuffer(flags, bool), numbers, np.zeros(len(cells), np.int32)


def _written_numbers(cells: list[object]) -> tuple[Bools, Floats, Ints]:
    """Finds the cells spelled like 12, -0.50 or 3,25, all at once."""
    joined = "\0".join([*cells, ""])  # type: ignore[list-item]
    data = np.frombuffer(joined.encode("ascii", "replace"), np.uint8)
    breaks = np.flatnonzero((data < ord("0")) | (data > ord("9")))
    last = np.flatnonzero(data[breaks] == 0)
    ends, non_digits = breaks[last], np.diff(last, prepend=-1) - 1
    sizes = np.diff(ends, prepend=-1)
    starts, mark_at = ends - sizes + 1, breaks[last - 1]
    signed = data[starts] == ord("-")
    comma = data[mark_at] == ord(",")
    marked = comma | (data[mark_at] == ord("."))
    whole = np.where(marked, mark_at, ends) - starts - signed
    decimals = np.where(marked, ends - mark_at - 1, 0)
    # Leading zeros and very long numbers are identifiers, and stay as written.
    plain = (non_digits == signed.astype(int) + marked) & (whole >= 1) & (whole <= 15)
    plain &= (
        ((whole == 1) | (data[starts + signed] != ord("0")))
        & (decimals >= marked)
        & (decimals <= MOST_DECIMALS)
    )
    digits = data[np.repeat(plain, sizes)].tobytes().translate(bytes.maketrans(b",\0", b". "))
    if (whole + decimals)[plain].max(initial=0) <= 15:
        # Whole numbers parse several times faster, and up to 15 digits the division rounds to the same float.
        numbers = (
            np.fromstring(digits.replace(b".", b""), np.int64, sep=" ") / _POWERS_OF_TEN[decimals[plain]]
        )
    else:
        numbers = np.fromstring(digits, sep=" ")
    return plain, numbers, (-2 * decimals - comma).astype(np.int32)
