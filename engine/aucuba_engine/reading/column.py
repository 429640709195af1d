"""A typed column. Everything is worked out when it is first asked for."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from aucuba_engine.plan import ColumnSettings, PlanPath
from aucuba_engine.reading.cells import Cells, Reading, State
from aucuba_engine.reading.dates import are_compact_dates, parse_date, spell_date
from aucuba_engine.reading.levels import Entry, Levels, merge_levels
from aucuba_engine.reading.scales import on_one_scale
from aucuba_engine.reading.table import listed
from aucuba_engine.reading.values import (
    GRADES,
    YES_NO,
    is_missing_mark,
    key,
    parse_bare_number,
    parse_number,
    spell,
    tidy,
)
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Notice, Refusal, Severity
from aucuba_engine.stats.arrays import Floats, Ints

_PATIENT_ID = re.compile(
    r"(patient|pat|pt|subject|subj|participant|person|study|record|case|hospital|chart|medical[ _.-]?record)"
    r"[ _.-]?(id|no\.?|num(ber)?|code|#)|id|pid|mrn|usubjid|no\.|(id|住院|病案|病历|门诊|登记|编|序)号|番号"
    r"|(患者|病人|病例|症例|被験者|カルテ|登録) ?(id(号|番号)?|no\.?|编号|番号)"
)
# These may also head a group, such as case or control.
_PATIENT_OR_GROUP = re.compile(r"patient|subject|case|no|(patient[ _.-]?)?name|(患者|病人)?(姓名|氏名)|名前")
_OTHER_ID = re.compile(r"(.*[ _.-])?id|name|姓名|氏名|名前")
_MISSING_CODES = (-9999, -999, -99, -9, -1, 9, 88, 99, 99.9, 888, 999, 999.9, 8888, 9999, 99999, 999999)
_REASONS = {
    State.REWRITTEN: Message("Read as a plain number."),
    State.BELOW: Message("Below a detection limit: ranked just under it."),
    State.ABOVE: Message("Above a detection limit: ranked just over it."),
    State.UNREADABLE: Message("Could not be read, so counted as missing."),
    State.MISSING_MARK: Message("A mark for a missing value."),
    State.MISSING_CODE: Message("A code for a missing value."),
}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # The cells of the file, and then of the second file if there is one.
    parts: tuple[Cells, ...]
    row_numbers: Ints
    settings: ColumnSettings = field(default_factory=ColumnSettings)
    # Where the plan keeps `settings`.
    path: PlanPath = ()
    # Raised by any use of the values.
    obstacle: Refusal | None = None
    # The columns that a new column is made from, and what came up in making it.
    sources: "tuple[Column, ...]" = ()
    remarks: tuple[Notice, ...] = ()
    # Whether it is a split at a cutoff that was searched for in these data.
    chosen_from_data: bool = False

    @cached_property
    def kind(self) -> Literal["number", "text", "date"]:
        if self.settings.kind:
            return self.settings.kind
        if self.settings.order or self._is_graded:
            return "text"
        dated = are_compact_dates(self.parts[0].numbers) and not self.names_patients
        if not self._words:
            return "date" if dated else "number"
        plain = np.concatenate([part.numbers[~np.isnan(part.numbers)] for part in self.parts])
        cells, distinct, exact = Counter(number=len(plain)), Counter[str](), len(plain) > 0
        if dated:
            cells, distinct = Counter(date=len(plain)), Counter(date=len(np.unique(plain)))
        for text, count in self._words.items():
            number = self.parts[0].number(text) or self.parts[-1].number(text)
            kind = "number" if number else "date" if parse_date(text) else "text"
            cells[kind] += count
            distinct[kind] += 1
            exact |= bool(number and not number.limit)
        # Many different values outweigh one remark, such as "not done", however often it stands.
        if cells["date"] > cells["number"] and (
            cells["date"] >= cells["text"] or distinct["date"] > 3 * distinct["text"]
        ):
            return "date"
        if exact and cells["number"] >= cells["text"]:
            return "number"
        return (
            "number"
            if exact and distinct["number"] + len(np.unique(plain)) > 3 * distinct["text"]
            else "text"
        )

    @cached_property
    def _words(self) -> dict[str, int]:
        if all(part.is_plain for part in self.parts):
            return {}
        counts = sum((part.common_texts for part in self.parts), Counter[str]())
        declared = set(map(key, self.settings.missing))
        return {text: n for text, n in counts.items() if text not in declared and not is_missing_mark(text)}

    @cached_property
    def _is_graded(self) -> bool:
        """Whether results are written with plus signs, which makes "-" a result too."""
        if self.parts[0].holds_times or not any(
            GRADES.get(text) and re.search("[+±]", text) for text in self._words
        ):
            return False
        return sum(len(np.unique(part.numbers)) for part in self.parts) <= len(set(GRADES.values()))

    @cached_property
    def _ranks(self) -> dict[str, float]:
        """The order of a text column's values, where it is given or plain to see."""
        if self.settings.order:
            return {key(value): rank for rank, value in enumerate(self.settings.order)}
        if self.kind != "text":
            return {}
        present = set(self._words)
        for part in self.parts:
            present.update(map(key, np.unique(part.numbers[~np.isnan(part.numbers)])[:3].tolist()))
        present -= set(map(key, self.settings.missing))
        for scale in (GRADES, YES_NO) if self._is_graded else (YES_NO,):
            if present <= scale.keys():
                return dict(scale)
        bounds = {text: number for text in present if (number := parse_bare_number(text))}
        if len(bounds) == len(present) and all(number.limit for number in bounds.values()):
            return {text: np.nextafter(n.value, n.limit * np.inf).item() for text, n in bounds.items()}
        return {}

    @cached_property
    def _steps(self) -> dict[float, str]:
        """The values of the column's scale, by rank. Many laboratories have no ±, so it is not presumed."""
        grades = ("-", "+", "++", "+++") if self._is_graded and self._ranks else ()
        missing = set(map(key, self.settings.missing))
        return {
            self._ranks[key(step)]: spell(step)
            for step in self.settings.order or grades
            if key(step) not in missing and key(step) in self._ranks
        }

    @cached_property
    def names_patients(self) -> bool:
        name, first = key(self.name), self.parts[0]
        if _PATIENT_ID.fullmatch(name):
            return True
        # Past the first column, NO is nitric oxide.
        if not _PATIENT_OR_GROUP.fullmatch(name) or (self.name == "NO" and first.place > 0):
            return False
        numbers = np.unique(first.numbers[~np.isnan(first.numbers)])
        count = len(numbers) + len(np.unique(first.codes[first.codes > 0]))
        return not (numbers % 1).any() and count > min(10, max(3, len(first.codes) / 2))

    @cached_property
    def is_identifier(self) -> bool:
        if self.names_patients or _OTHER_ID.fullmatch(key(self.name)):
            return True
        first = self.parts[0]
        if len(first.codes) < 10 or self.sources:
            return False
        if self.kind == "text":
            return len(np.unique(first.codes[first.codes > 0])) > 0.9 * len(first.codes)
        # A running number, but only in the first column: elsewhere it may be a sorted measurement.
        return first.place == 0 and len(first.codes) >= 20 and bool((np.diff(first.numbers) == 1).all())

    @property
    def is_rankable(self) -> bool:
        """Whether it can be a marker: numbers, or text whose order is known (no, yes; -, +, ++)."""
        return self.kind == "number" or (self.kind == "text" and bool(self._ranks))

    @property
    def could_hold_times(self) -> bool:
        """Before it is picked as follow-up, a column with many times such as 36+ counts as text."""
        numbers = filter(None, map(parse_number, self._words))
        return self.kind == "number" or (any(number.unit == "+" for number in numbers) and not self._ranks)

    @property
    def has_detection_limits(self) -> bool:
        if self.kind != "number" or not (self._words or self.sources):
            return False
        return self._beyond_limits > 0 or any(s.has_detection_limits for s in self.sources)

    @property
    def has_many_values(self) -> bool:
        """Hundreds, as its first rows show: that spares naming each of a million."""
        first = self.parts[0]
        return max(len(np.unique(cells[:2000])) for cells in (first.numbers, first.codes)) > 300

    @cached_property
    def missing_count(self) -> int:
        return sum(self._state_counts[State.UNREADABLE :])

    @cached_property
    def _state_counts(self) -> list[int]:
        return np.bincount(self._reading.states, minlength=State.MISSING_CODE + 1).tolist()

    @property
    def _beyond_limits(self) -> int:
        return self._state_counts[State.BELOW] + self._state_counts[State.ABOVE]

    @cached_property
    def _readings(self) -> list[Reading]:
        if self.kind == "text":
            results = {*map(key, self.settings.order), *("-" if self._is_graded else "")}
            return [part.read_text(self.settings, results) for part in self.parts]
        read = Cells.read_numbers if self.kind == "number" else Cells.read_dates
        readings = [read(part, self.settings, self.name, self.path) for part in self.parts]
        return on_one_scale(self.name, self.parts, readings) if self.kind == "number" else readings

    @cached_property
    def _reading(self) -> Reading:
        return _join(self._readings)

    def numbers(self) -> Floats:
        """NaN where missing; `<x` and `>x` count as x; ordered text is its place in `levels`. May refuse."""
        _raise(self.obstacle)
        if self.kind == "date":
            raise Refusal(Message("“{column}” holds dates, not numbers.", column=self.name))
        if self.kind == "number":
            _raise(self._reading.question)
            return _read_only(self._reading.values)
        codes, labels = self.levels.codes, self.levels.labels
        if not self._ranks:
            text = Message(
                "“{column}” holds text ({values}) with no known order. To use it as a number, give the order "
                "of its values (setting columns.{column}.order).",
                column=self.name,
                values=listed((label for label in labels if not parse_bare_number(key(label))), 5)
                or labels[:5],
            )
            as_numbers = Fix(Message("Read as numbers"), (*self.path, "kind"), "number")
            raise Refusal(text, *([as_numbers] if any(map(parse_bare_number, labels)) else []))
        ranked = {self.levels.find(text) for text in self._ranks}
        if unranked := [label for place, label in enumerate(labels) if place not in ranked]:
            raise Refusal(
                Message(
                    "The order given for “{column}” leaves out: {values}.",
                    column=self.name,
                    values=listed(unranked),
                ),
                Fix(
                    Message("Treat as missing"), (*self.path, "missing"), (*self.settings.missing, *unranked)
                ),
            )
        return np.where(codes < 0, np.nan, codes)

    def ranking(self) -> Floats:
        """As `numbers`, but `<x` and `>x` are the nearest floats below and above x."""
        values = self.numbers()
        return _past_limits(values, self._reading.states) if self.has_detection_limits else values

    def days(self) -> Floats:
        """A date column as days since 1970. May refuse."""
        _raise(self.obstacle)
        reading = self._reading
        if self.kind != "date":
            reading = _join([part.read_dates(self.settings, self.name, self.path) for part in self.parts])
        unread = (reading.states == State.UNREADABLE).sum()
        if (
            unread > (np.isfinite(reading.values).sum() if self.kind == "date" else 0)
            and not reading.question
        ):
            example = self.original(int((reading.states == State.UNREADABLE).argmax()))
            raise Refusal(
                Message(
                    "“{column}” holds values that are not dates, such as {value}.",
                    column=self.name,
                    value=example,
                )
            )
        _raise(reading.question)
        return _read_only(reading.values)

    @property
    def levels(self) -> Levels:
        _raise(self.obstacle)
        return self._levels

    @cached_property
    def _levels(self) -> Levels:
        entries: list[Entry] = []
        indices = []
        for part, (values, states, _) in zip(self.parts, self._readings, strict=True):
            rows, (texts, places) = np.full(len(values), -1), part.distinct
            known = np.flatnonzero(~np.isnan(values))
            ranks, first, inverse = np.unique(
                _past_limits(values, states)[known], return_index=True, return_inverse=True
            )
            rows[known] = len(entries) + inverse
            spelled = list(map(self._spell, values[known[first]].tolist(), states[known[first]].tolist()))
            worded = np.isnan(values) & (states < State.EMPTY)
            if len(self.parts) == 1 and not (worded.any() or part.coding.labels or self._ranks):
                return Levels(rows, tuple(spelled), {})
            rows[worded] = len(entries) + len(spelled) + places[worded]
            stored = zip(
                [*spelled, *map(tidy, texts)], [*ranks.tolist(), *[np.inf] * len(texts)], strict=True
            )
            entries += [Entry(text, self._label(part, text), value) for text, value in stored]
            indices.append(rows)
        return merge_levels(np.concatenate(indices), entries, self._ranks, self._steps)

    def _spell(self, value: float, state: int) -> str:
        if self.kind == "date":
            return spell_date(value)
        return ("<" if state == State.BELOW else ">" if state == State.ABOVE else "") + spell(value)

    def _label(self, part: Cells, stored: str) -> str:
        labels = part.coding.labels or self.parts[0].coding.labels or self.parts[-1].coding.labels
        return labels.get(key(stored), stored) if labels else stored

    def _locate(self, row: int) -> tuple[Cells, int]:
        size = len(self.parts[0].codes)
        return (self.parts[0], row) if row < size else (self.parts[1], row - size)

    def original(self, row: int) -> str:
        """The cell as it stood in the file. `row` counts the dataset's rows from 0."""
        part, row = self._locate(row)
        return part.grid.text(row, part.place)

    def shown(self, row: int) -> str:
        """The cell as it was read; empty where it is missing."""
        value, state = float(self._reading.values[row]), int(self._reading.states[row])
        if state >= State.UNREADABLE:
            return ""
        stored = tidy(self.original(row)) if np.isnan(value) else self._spell(value, state)
        return self._label(self._locate(row)[0], stored)

    def change(self, row: int) -> Message | None:
        """Why the cell was changed or dropped, if it was."""
        return _REASONS.get(int(self._reading.states[row]))

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """What a user should know if this column is analysed."""
        notices = [*self.remarks, *(notice for source in self.sources for notice in source.notices)]
        if self.kind == "text":
            return tuple(notices)
        if self._words and (count := self._beyond_limits):
            text = Message(
                "“{column}” has {n:result|results} beyond a detection limit, ranked just past that limit.",
                column=self.name,
                n=count,
            )
            notices.append(Notice("detection_limit", text, Severity.NOTE))
        if (self._words or self.kind == "date") and self._state_counts[State.UNREADABLE]:
            # A cell may hold a patient's name, and notices go into reports.
            rows = self.row_numbers[self._reading.states == State.UNREADABLE]
            text = Message(
                "“{column}” has {n:cell|cells} that could not be read, counted as missing, in rows {rows}.",
                column=self.name,
                n=len(rows),
                rows=listed(rows),
            )
            if len(rows) == 1:
                text = Message(
                    "“{column}” could not be read in row {row}, where it counts as missing.",
                    column=self.name,
                    row=str(rows[0]),
                )
            notices.append(Notice("unreadable_cells", text))
        if self.kind == "number" and not self.sources:
            for code in _suspected_codes(self._reading.values[self._reading.states <= State.REWRITTEN]):
                text = Message(
                    "{value} stands far from the other values of “{column}”. Is it a code for missing?",
                    column=self.name,
                    value=spell(code),
                )
                fix = Fix(
                    Message("Treat as missing"), (*self.path, "missing"), (*self.settings.missing, code)
                )
                notices.append(Notice("suspected_missing_code", text, Severity.WARNING, (fix,)))
        return tuple(notices)


def _raise(refusal: Refusal | None) -> None:
    if refusal:
        raise Refusal(refusal.message, *refusal.fixes)


def _join(readings: list[Reading]) -> Reading:
    values, states, questions = zip(*readings, strict=True)
    if len(readings) == 1:
        return readings[0]
    return Reading(np.concatenate(values), np.concatenate(states), next(filter(None, questions), None))


def _read_only(values: Floats) -> Floats:
    view = values.view()
    view.flags.writeable = False
    return view


def _past_limits(values: Floats, states: Ints) -> Floats:
    values = values.copy()
    for state, direction in ((State.BELOW, -np.inf), (State.ABOVE, np.inf)):
        values[states == state] = np.nextafter(values[states == state], direction)
    return values


def _suspected_codes(values: Floats) -> list[float]:
    if not len(values) or (
        float(values.min()) not in _MISSING_CODES and float(values.max()) not in _MISSING_CODES
    ):
        return []
    coded = np.isin(values, _MISSING_CODES)
    rest = values[~coded]
    if not len(rest) or rest.min() == rest.max():
        return []
    low, high = rest.min(), rest.max()
    return [
        code
        for code in _MISSING_CODES
        if (count := (values[coded] == code).sum())
        and (
            max(code - high, low - code) > high - low
            or (code >= 999 and code > high and count > 1)
            or (code < 0 <= low and high > 1)
        )
    ]
