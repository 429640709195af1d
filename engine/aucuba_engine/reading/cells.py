"""One column of one file, and how its cells read as numbers, dates or text."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aucuba_engine.plan import ColumnSettings, PlanPath
from aucuba_engine.reading import dates
from aucuba_engine.reading.grid import Grid, written_marks
from aucuba_engine.reading.table import Coding
from aucuba_engine.reading.values import FLAGS, Number, is_missing_mark, key, parse_bare_number, parse_number
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Fix, Refusal
from aucuba_engine.stats.arrays import Bools, Floats, Ints

_SAMPLE = 200
_ORNAMENTS = frozenset(",↑↓*(")
_NOT_A_NUMBER = Number(np.nan, "", False, 0, "")


class State:
    """From UNREADABLE on, a cell has no number; from EMPTY on, no value at all.

    Plain integers, because numpy is slow to compare with an enum.
    """

    PLAIN = 0
    REWRITTEN = 1
    BELOW = 2
    ABOVE = 3
    UNREADABLE = 4
    EMPTY = 5
    MISSING_MARK = 6
    MISSING_CODE = 7


class Reading(NamedTuple):
    values: Floats
    states: Ints
    # Raised when the values are used: until then they are the likelier reading.
    question: Refusal | None = None


@dataclass(frozen=True, eq=False)
class Cells:
    grid: Grid
    place: int
    coding: Coding = field(default_factory=Coding)
    # The decimal marks seen anywhere in the file.
    file_marks: frozenset[str] = frozenset()
    # In follow-up times, 36+ means longer than 36. Elsewhere it may mean 36 too, or a grade.
    holds_times: bool = False

    @property
    def numbers(self) -> Floats:
        return self.grid.numbers[:, self.place]

    @property
    def codes(self) -> Ints:
        return self.grid.codes[:, self.place]

    @property
    def is_plain(self) -> bool:
        return self.grid.plain[self.place]

    @cached_property
    def common_texts(self) -> Counter[str]:
        """The commonest texts by key, with counts scaled up to stand for all the text cells."""
        counts: Counter[str] = Counter()
        if not self.is_plain and self.codes.max() > 0:
            codes, sizes = np.unique(self.codes[self.codes > 0], return_counts=True)
            top = np.argsort(-sizes, kind="stable")[:_SAMPLE]
            sizes = sizes[top] * sizes.sum() // sizes[top].sum()
            for code, size in zip(codes[top].tolist(), sizes.tolist(), strict=True):
                counts[key(self.grid.texts[code])] += size
        return counts

    @cached_property
    def distinct(self) -> tuple[list[str], Ints]:
        """The distinct texts, and each row's place among them. The first, "", stands for no text."""
        has_text, places = self.codes > 0, np.zeros(len(self.codes), np.int32)
        codes, inverse = np.unique(self.codes[has_text], return_inverse=True)
        places[has_text] = inverse + 1
        return ["", *(self.grid.texts[code] for code in codes.tolist())], places

    @cached_property
    def keys(self) -> list[str]:
        return [key(text) for text in self.distinct[0]]

    @cached_property
    def unit(self) -> str:
        """The unit typed beside most of the numbers, if there is one."""
        units: Counter[str] = Counter()
        for text, count in self.common_texts.items():
            if not is_missing_mark(text):
                units[(parse_number(text) or _NOT_A_NUMBER).unit.removesuffix("+")] += count
        # A few values such as 1a, 2a and 3a are names.
        if len(self.common_texts) < 6 or not units:
            return ""
        unit, count = units.most_common(1)[0]
        return unit if 2 * count > units.total() + np.isfinite(self.numbers).sum() else ""

    @cached_property
    def _has_flags(self) -> bool:
        """Whether H and L mean high and low. Not so in 2 h, in 1 L beside 500 mL, or in names such as 1L and 2L."""
        return (
            self.unit in ("", *FLAGS)
            and (len(self.common_texts) >= 6 or bool(np.isfinite(self.numbers).any()))
            and any(re.search(r"[\d\s][HLＨＬ]+\W*$", text) for text in self.distinct[0])
        )

    def number(self, text_key: str) -> Number | None:
        number = parse_number(text_key)
        if number and number.unit == "+":
            return number if self.holds_times else None
        fits = number and (number.unit in ("", "%", self.unit) or (number.unit in FLAGS and self._has_flags))
        return number if fits else None

    @cached_property
    def _parsed(self) -> list[Number]:
        return [self.number(text) or _NOT_A_NUMBER for text in self.keys]

    @property
    def shows_scale(self) -> bool:
        """Whether any cell has a unit, a percent sign or a multiplier."""
        return not self.is_plain and any(number.unit or number.power for number in self._parsed)

    def by_row(self, part: Literal["unit", "power"]) -> NDArray[Any]:
        return np.array([getattr(number, part) for number in self._parsed])[self.distinct[1]]

    def read_text(self, settings: ColumnSettings, results: set[str]) -> Reading:
        """`results` are texts that count as values here, though they look like missing marks."""
        return self._finish(self.numbers, np.zeros(len(self.codes), np.int8), settings, results)

    def read_numbers(self, settings: ColumnSettings, name: str, path: PlanPath) -> Reading:
        if self.is_plain and not (settings.missing or self.coding.missing_ranges):
            return Reading(self.numbers, np.isnan(self.numbers) * np.int8(State.EMPTY))
        proved, in_doubt = written_marks(self.numbers, self.codes)
        places = self.distinct[1]
        value, mark, doubtful, limit, unit, power = (
            np.array(part) for part in zip(*self._parsed, strict=True)
        )
        values = np.where(places > 0, value[places], self.numbers)
        retyped = [text.strip() != plain for text, plain in zip(self.distinct[0], self.keys, strict=True)]
        rewritten = (mark == ",") | (unit != "") | (power != 0) | retyped
        rewritten |= [not _ORNAMENTS.isdisjoint(text) for text in self.keys]
        by_text = np.select([limit < 0, limit > 0, rewritten], [State.BELOW, State.ABOVE, State.REWRITTEN])
        states = by_text.astype(np.int8)[places]
        states[(self.codes < 0) & (self.codes & 1 == 1)] = State.REWRITTEN

        proved |= set(mark[~doubtful].tolist()) - {""}
        question = None
        for sign, rows in in_doubt.items():
            rows |= (doubtful & (mark == sign))[places]
            if not rows.any():
                continue
            decimal = settings.decimal or self._decimal_mark(sign, proved, np.isfinite(values) & ~rows)
            if decimal is None:
                question = _decimal_question(name, self.grid.text(int(rows.argmax()), self.place), path)
            elif decimal != sign:
                values[rows] = np.round(values[rows] * 1000)
                states[rows] = np.maximum(states[rows], State.REWRITTEN)

        states[np.isnan(values)] = State.UNREADABLE
        return self._finish(values, states, settings, set())._replace(question=question)

    def _decimal_mark(self, sign: str, proved: set[str], other_numbers: Bools) -> str | None:
        """Settles cells like 1,234: by the rest of the column, or else by the rest of the file."""
        others = abs(self.numbers[other_numbers])
        if not proved and (others % 1 > 0).any() and others.max() < 100:
            return sign
        marks = proved or self.file_marks
        # Among whole numbers in the hundreds, 1,042 is no 1.042.
        if (
            not marks
            and sign == ","
            and len(others) > 4
            and np.median(others) >= 100
            and not (others % 1).any()
        ):
            return "."
        if len(marks) != 1:
            return None
        (mark,) = marks
        return mark if proved or mark == sign or (others >= 100).any() else None

    def read_dates(self, settings: ColumnSettings, name: str, path: PlanPath) -> Reading:
        texts, places = self.distinct
        readings = [dates.parse_date(text) for text in self.keys]
        possible = [order for order in dates.ORDERS if all(order in days for days in readings if days)]
        order = settings.date_order or (possible or list(dates.ORDERS))[0]
        unsettled = (
            text
            for text, days in zip(texts, readings, strict=True)
            if days and len({days.get(each) for each in possible or dates.ORDERS}) > 1
        )
        question = None
        if dates.looks_half_swapped(readings):
            question = Refusal(
                Message(
                    "Excel seems to have swapped day and month in part of “{column}”. Check these dates "
                    "in the file, and write them all like 2024-01-31.",
                    column=name,
                )
            )
        elif not settings.date_order and (example := next(unsettled, None)):
            offered = possible or ["day_first", "month_first"]
            question = Refusal(
                Message(
                    "Which comes first in the dates of “{column}”, such as {value}?",
                    column=name,
                    value=example,
                ),
                *(Fix(dates.ORDERS[each], (*path, "date_order"), each) for each in offered),
            )
        digits = np.array([(parse_bare_number(text) or _NOT_A_NUMBER).value for text in self.keys])
        values = np.array([days.get(order, np.nan) for days in readings])[places]
        undated = np.isnan(values)
        values[undated] = dates.days_of_numbers(np.where(places > 0, digits[places], self.numbers)[undated])
        states = np.where(np.isnan(values), State.UNREADABLE, State.PLAIN).astype(np.int8)
        return self._finish(values, states, settings, set())._replace(question=question)

    def _finish(self, values: Floats, states: Ints, settings: ColumnSettings, results: set[str]) -> Reading:
        """Marks what is missing, whatever the column's kind."""
        places = self.distinct[1]
        declared = {*map(key, settings.missing), *self.coding.missing_texts}
        declared |= {code for code, label in self.coding.labels.items() if key(label) in declared}
        is_mark = np.array(
            [bool(text) and is_missing_mark(text) and text not in results for text in self.keys]
        )
        states[is_mark[places]] = State.MISSING_MARK
        states[np.array([bool(text) and text in declared for text in self.keys])[places]] = State.MISSING_CODE
        codes = [number.value for number in map(parse_bare_number, declared) if number and not number.limit]
        for low, high in (*self.coding.missing_ranges, *zip(codes, codes, strict=True)):
            coded = (values >= low) & (values <= high) & (states <= State.REWRITTEN)
            states[coded] = State.MISSING_CODE
        states[(places == 0) & np.isnan(self.numbers)] = State.EMPTY
        return Reading(np.where(states < State.UNREADABLE, values, np.nan), states)


def _decimal_question(name: str, example: str, path: PlanPath) -> Refusal:
    return Refusal(
        Message(
            "“{column}” holds numbers such as {value}. Which is its decimal mark?", column=name, value=example
        ),
        Fix(Message("Point (1.5)"), (*path, "decimal"), "."),
        Fix(Message("Comma (1,5)"), (*path, "decimal"), ","),
    )
