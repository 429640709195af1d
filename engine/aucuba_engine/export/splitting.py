"""A table too wide for the page, shared out into parts that each repeat the rows' labels."""

from collections.abc import Sequence

import numpy as np

from aucuba_engine.report.table_text import TableText


def split_columns(words: TableText, widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns of each part, by their places in `words`. Parts are about equally wide."""
    count = _label_count(words, widths, room)
    needed = list(widths)
    for column, field in enumerate(() if words.table.upright else words.table.fields[:-1]):
        if field.key == "rule":
            # It stays with its cutoff.
            needed[column], needed[column + 1] = widths[column] + widths[column + 1], -np.inf

    def packed(limit: float) -> list[list[int]]:
        parts, used = [list(range(count))], 0.0
        for column in range(count, len(widths)):
            if used and used + needed[column] > limit:
                parts.append(list(range(count)))
                used = 0
            parts[-1].append(column)
            used += widths[column]
        return parts

    free = room - sum(widths[:count])
    return min((packed(free * tenths / 10) for tenths in range(5, 11)), key=len)


def _label_count(words: TableText, widths: Sequence[float], room: float) -> int:
    """The leading columns of words, and as many more as it takes to tell the rows apart."""
    count = 1
    while not words.table.upright and count < len(widths) and sum(widths[: count + 1]) < 0.6 * room:
        labels = {tuple(words.cell(row, column) for column in range(count)) for row in range(words.shape[0])}
        field = words.field_at(0, count)
        if field.key == "rule" or (len(labels) == words.shape[0] and field.style != "text"):
            break
        count += 1
    return count
