"""From tables as found to the dataset that a plan describes."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from aucuba_engine.plan import ColumnSettings, NewColumn, Plan
from aucuba_engine.reading.cells import Cells
from aucuba_engine.reading.dataset import Column, Dataset, Names, no_column
from aucuba_engine.reading.derived import derive, empty_cells
from aucuba_engine.reading.repeats import repeated_patients, repeated_rows
from aucuba_engine.reading.table import Coding, RawTable
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal


@dataclass
class _Memory:
    """The columns made last time. Each keeps what it has worked out, until its settings change."""

    second: RawTable | None
    untouched: Dataset
    made: dict[str, tuple[object, Column]] = field(default_factory=dict)
    # The follow-up column, before and after it was read as times.
    times: tuple[Column, Column] | None = None


_memories: WeakKeyDictionary[RawTable, _Memory] = WeakKeyDictionary()


def prepare(table: RawTable, plan: Plan, second: RawTable | None = None) -> Dataset:
    """Types the columns, appends the rows of `second`, and adds the plan's new columns."""
    memory = _memories.get(table)
    if memory is None or memory.second is not second:
        memory = _memories[table] = _Memory(second, _combine(table, second))
    columns = dict(memory.untouched.columns)
    dataset, names = replace(memory.untouched, columns=columns), Names(columns)
    # Names written exactly come last, and so prevail.
    for written in sorted(plan.columns, key=columns.__contains__):
        if (name := names.find(written)) is not None:
            settings = plan.columns[written]
            made = memory.made.get(written)
            if made is None or made[0] != settings:
                column = replace(columns[name], settings=settings, path=("columns", written))
                made = memory.made[written] = settings, column
            columns[name] = made[1]
    if (name := names.find(plan.get(("outcome", "time")) or "")) and (
        plain := columns[name]
    ).could_hold_times:
        if memory.times is None or memory.times[0] is not plain:
            parts = tuple(replace(part, holds_times=True) for part in plain.parts)
            memory.times = plain, replace(plain, parts=parts)
        columns[name] = memory.times[1]
    for recipe in plan.new_columns:
        if recipe.name in columns:
            raise Refusal(Message("There is already a column named “{column}”.", column=recipe.name))
        settings = plan.columns.get(recipe.name, ColumnSettings())
        columns[recipe.name] = _new_column(recipe, settings, dataset, memory)
    return dataset


def _new_column(recipe: NewColumn, settings: ColumnSettings, dataset: Dataset, memory: _Memory) -> Column:
    blank = Column(
        recipe.name, (empty_cells(len(dataset)),), dataset.row_numbers, settings, ("columns", recipe.name)
    )
    try:
        sources = tuple(dataset[name] for name in recipe.columns)
    except Refusal as refusal:
        return replace(blank, obstacle=refusal)
    made, inputs = memory.made.get(recipe.name), (recipe, settings, sources)
    if made is None or made[0] != inputs:
        chosen = recipe.chosen_from_data or any(source.chosen_from_data for source in sources)
        size = len(dataset) - (len(memory.second.row_numbers) if memory.second else 0)
        column = derive(recipe, replace(blank, sources=sources, chosen_from_data=chosen), size)
        made = memory.made[recipe.name] = inputs, column
    return made[1]


def _cells(table: RawTable) -> dict[str, Cells]:
    uncoded = Coding()
    return {
        name: Cells(table.grid, place, table.codings.get(name, uncoded), table.decimal_marks)
        for place, name in enumerate(table.headers)
    }


def _combine(table: RawTable, second: RawTable | None) -> Dataset:
    rows, settings = table.row_numbers, ColumnSettings()
    columns = {
        name: Column(name, (cells,), rows, settings, ("columns", name))
        for name, cells in _cells(table).items()
    }
    notices = (*repeated_patients(columns.values()), *table.notices)
    if second is None:
        return Dataset(table.source, rows, columns, notices, encoding=table.encoding)
    rows = np.concatenate([rows, second.row_numbers])
    more, names, absent = _cells(second), Names(second.headers), empty_cells(len(second.row_numbers))
    for name, column in columns.items():
        found = names.find(name)
        columns[name] = replace(
            column,
            parts=(*column.parts, absent if found is None else more[found]),
            row_numbers=rows,
            obstacle=no_column(second.source, name, second.encoding) if found is None else None,
        )
    from_second_file = np.arange(len(rows)) >= len(table.row_numbers)
    notices += (*_combine(second, None).notices, *repeated_rows(columns.values(), second.source))
    return Dataset(table.source, rows, columns, notices, from_second_file, table.encoding)
