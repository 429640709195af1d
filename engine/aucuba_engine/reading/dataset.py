"""Typed columns: what the rest of the engine knows of a file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from aucuba_engine.reading.column import Column
from aucuba_engine.reading.levels import Levels
from aucuba_engine.reading.values import key
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, Refusal
from aucuba_engine.stats.arrays import Bools, Ints

__all__ = ["Column", "Dataset", "Levels", "Names", "no_column"]


class Names:
    """Finds a name as it is written or, if only one fits, in another letter case or spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._loose: dict[str, str | None] | None = None

    def find(self, name: str) -> str | None:
        if name in self._exact:
            return name
        if self._loose is None:
            self._loose = {}
            for each in self._exact:
                self._loose[key(each)] = None if key(each) in self._loose else each
        return self._loose.get(key(name))


def no_column(source: str, name: str, encoding: str | None) -> Refusal:
    if encoding and not encoding.lower().startswith("utf"):
        text = Message(
            "{file} has no column named “{column}”. If its names look garbled, its encoding may have been "
            "mistaken (setting encoding).",
            file=source,
            column=name,
        )
        return Refusal(text)
    return Refusal(Message("{file} has no column named “{column}”.", file=source, column=name))


@dataclass(frozen=True, eq=False)
class Dataset:
    source: str
    # Each row's number in its file, as a spreadsheet shows it.
    row_numbers: Ints
    columns: Mapping[str, Column]
    notices: tuple[Notice, ...] = ()
    from_second_file: Bools | None = None
    # Of a text file.
    encoding: str | None = None

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> Column:
        found = name if name in self.columns else Names(self.columns).find(name)
        if found is not None:
            return self.columns[found]
        if f"{name} (2)" in self.columns:
            text = Message(
                "{file} has several columns named “{column}”. Pick “{column} (1)” or “{column} (2)”.",
                file=self.source,
                column=name,
            )
            raise Refusal(text)
        raise no_column(self.source, name, self.encoding)
