"""Typed columns: what the rest of the engine knows of a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from aucuba_engine.plan import Value
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, Refusal
from aucuba_engine.stats.arrays import Bools, Floats, Ints


class Levels(Protocol):
    """A column's distinct values, compared as trimmed text in any letter case, in their natural order."""

    @property
    def codes(self) -> Ints:
        """Each row's place in `labels`, or -1 where it is missing."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    def find(self, value: Value) -> int | None:
        """The place of `value`, matched by label or by stored code."""

    @property
    def obvious_event(self) -> int | None:
        """The place of the 1, TRUE or yes, where there are two levels and the other is its opposite."""


class Column(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Literal["number", "text", "date"]: ...

    @property
    def is_identifier(self) -> bool: ...

    @property
    def is_rankable(self) -> bool:
        """Whether it can be a marker: numbers, or text whose order is known (no, yes; -, +, ++)."""

    @property
    def chosen_from_data(self) -> bool:
        """Whether it is a split at a cutoff that was searched for in these data."""

    @property
    def levels(self) -> Levels: ...

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What a user should know if this column is analysed."""

    def numbers(self) -> Floats:
        """NaN where missing; `<x` and `>x` count as x; ordered text is its place in `levels`. May refuse."""

    def ranking(self) -> Floats:
        """As `numbers`, but `<x` and `>x` are the nearest floats below and above x."""

    def days(self) -> Floats:
        """A date column as days since 1970. May refuse."""


@dataclass(frozen=True, eq=False)
class Dataset:
    source: str
    # Each row's number in its file, as a spreadsheet shows it.
    row_numbers: Ints
    columns: Mapping[str, Column]
    notices: tuple[Notice, ...] = ()
    from_second_file: Bools | None = None

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> Column:
        if name not in self.columns:
            raise Refusal(Message("{file} has no column named “{column}”.", file=self.source, column=name))
        return self.columns[name]
