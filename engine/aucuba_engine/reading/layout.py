"""Finds the table on a sheet: the row of column names, and the names themselves."""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np

from aucuba_engine.reading.grid import Grid
from aucuba_engine.reading.rows import MOST_COLUMNS, Glance, glance, sort_rows
from aucuba_engine.reading.table import RawTable
from aucuba_engine.reading.values import tidy
from aucuba_engine.stats.arrays import Bools, Ints

_WINDOW = 200


class _Header(NamedTuple):
    """Places among the rows that are not blank."""

    main: int
    # With a row of group names above, or of units below.
    top: int
    end: int


def find_table(source: str, grid: Grid, header_row: int | None) -> RawTable | None:
    filled = grid.filled()
    rows = np.flatnonzero(filled.any(axis=1))
    start = 0 if header_row is None else int(np.searchsorted(rows, header_row - 1))
    if len(rows) < start + 2 or (header_row is not None and rows[start] != header_row - 1):
        return None
    window = rows[: start + _WINDOW]
    seen = glance(grid, window, np.flatnonzero(filled[window].sum(axis=0) >= 2)[:MOST_COLUMNS])
    if seen.filled.shape[1] < 2:
        return None
    header = _find_header(seen, window, None if header_row is None else start)
    header_rows = rows[header.top : header.end]
    body = rows[header.end :]
    if not len(body):
        return None
    main = int(rows[header.main]) if len(header_rows) else None
    keep, doubtful = sort_rows(grid, filled, body, header_rows)
    patients = body[keep]
    is_patient = np.zeros(len(filled), bool)
    is_patient[patients] = True
    used = filled.any(axis=0, where=is_patient[:, None])
    columns = np.flatnonzero(used if main is None else used | filled[main])
    if len(columns) < 2 or not len(patients):
        return None
    headers, renamed = _names(grid, header_rows, main, columns)
    return RawTable(
        source,
        headers,
        grid.take(patients, columns),
        patients + 1,
        header_row=None if main is None else main + 1,
        skipped_rows=tuple((np.concatenate([rows[: header.top], body[~keep]]) + 1).tolist()),
        doubtful_rows=tuple((body[doubtful] + 1).tolist()),
        renamed=renamed,
    )


def _find_header(seen: Glance, rows: Ints, main: int | None) -> _Header:
    is_word, is_number, sizes = seen.words > 0, ~np.isnan(seen.values), seen.filled.sum(axis=1)
    numeric = is_number.sum(axis=0) >= np.maximum(is_word[len(rows) // 3 :].sum(axis=0), 1)
    misplaced = (is_word & numeric).sum(axis=1)

    def recurs(place: int) -> Bools:
        return is_word[place] & ((seen.words[place + 1 :] == seen.words[place]).sum(axis=0) > 0)

    if main is None:
        # The names stand no lower than the first two full rows of values.
        full = (sizes >= 0.75 * np.median(sizes[len(rows) // 2 :])) & (
            misplaced <= (is_number & numeric).sum(axis=1)
        )
        pairs = np.flatnonzero(full[:-1] & full[1:])
        followed = np.append(np.diff(rows) == 1, False)

        def merit(place: int) -> tuple[int, int, int, bool]:
            words = seen.words[place][is_word[place]]
            return len(words) + misplaced[place], len(set(words.tolist())), sizes[place], followed[place]

        # A title of one cell can't name the columns.
        places = [place for place in range(pairs[0] + 1 if len(pairs) else len(rows) - 1) if sizes[place] > 1]
        main = max(places, key=merit, default=0)
        repetitive = np.array(
            [len(set(words[words > 0].tolist())) <= (words > 0).sum() / 2 for words in seen.words.T]
        )
        if is_number[main].any() and not (is_word[main] & ~recurs(main) & (numeric | repetitive)).any():
            return _Header(main, main, main)

    end = main + 1
    while end < min(main + 3, len(rows) - 1) and rows[end] == rows[end - 1] + 1:
        # Units and subheadings: no numbers, words over columns of numbers, and no patient's category.
        only_dashes = not is_word[end].any() and sizes[end] < sizes[main]
        if is_number[end].any() or not (only_dashes or (is_word[end] & ~recurs(end) & numeric).any()):
            break
        if (recurs(end) & ~numeric & ((seen.words[end + 1 :] == seen.words[end]).sum(axis=0) > 1)).any():
            break
        end += 1
    above = main - 1
    grouped = (
        end == main + 1
        and above >= 0
        and rows[above] == rows[main] - 1
        and (seen.filled[above, 1:].any() or (seen.filled[above] & ~seen.filled[main]).any())
        and is_number[above].sum() <= is_word[above].sum()
    )
    return _Header(main, above if grouped else main, end)


def _names(
    grid: Grid, rows: Ints, main: int | None, columns: Ints
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Each column's name, and those of the names that had to be made up."""
    lines = [[tidy(grid.text(row, column)) for column in columns.tolist()] for row in rows.tolist()]
    names = lines[0] if lines else [""] * len(columns)
    if len(lines) > 1:
        upper, lower = lines[:2]
        names = []
        for place, (top, bottom) in enumerate(zip(upper, lower, strict=True)):
            # A group's name is repeated along its columns, or stands over the first of them alone.
            spans = upper[max(place - 1, 0) : place + 2].count(top) > 1 or (
                place + 1 < len(upper) and not upper[place + 1] and bool(lower[place + 1])
            )
            names.append(bottom if bottom and (spans or not top or main == rows[1]) else top)
        groups = list(upper)
        for place in range(1, len(groups)):
            groups[place] = groups[place] or groups[place - 1]
        counts = Counter(names)
        names = [
            tidy(f"{group} {bottom}") if counts[name] > 1 and bottom and bottom != group else name
            for name, group, bottom in zip(names, groups, lower, strict=True)
        ]
    counts, taken, renamed = Counter(names), set(names), []
    for place, name in enumerate(names):
        if not name or counts[name] > 1:
            stem = name or f"({_letters(int(columns[place]))})"
            numbered = (f"{stem} ({n})" for n in itertools.count(1))
            names[place] = next(each for each in itertools.chain([stem], numbered) if each not in taken)
            taken.add(names[place])
            renamed.append(names[place])
    return tuple(names), tuple(renamed)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
