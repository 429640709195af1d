"""A column's distinct values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aucuba_engine.plan import Value
from aucuba_engine.reading.values import YES_NO, key, parse_bare_number
from aucuba_engine.stats.arrays import Ints

_NUMERALS = {
    numeral: number
    for numerals in ("i ii iii iv v vi vii viii", "一 二 三 四 五 六 七 八")
    for number, numeral in enumerate(numerals.split(), 1)
}
# As in "stage iiib", "ii期" or "三级".
_NUMERAL = re.compile(r"(?<![a-z])(?:iv|vi{0,3}|i{1,3})(?=[a-es]?(?![a-z]))|[一二三四五六七八]")


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values, compared as trimmed text in any letter case, in their natural order.

    Stray text in a column of numbers is a level too, after the numbers, so that an outcome can't lose it.
    """

    # Each row's place in `labels`, or -1 where it is missing.
    codes: Ints
    labels: tuple[str, ...]
    # The places of stored codes, and of other spellings, by their keys.
    aliases: Mapping[str, int]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {**self.aliases, **{key(label): place for place, label in enumerate(self.labels)}}

    def find(self, value: Value) -> int | None:
        """The place of `value`, matched by label or by stored code."""
        text = key(value)
        if text not in self._places and (number := parse_bare_number(text)) and not number.limit:
            text = key(number.value)
        return self._places.get(text)

    @property
    def obvious_event(self) -> int | None:
        """The place of the 1, TRUE or yes, where there are two levels and the other is its opposite."""
        if len(self.labels) != 2:
            return None
        answers = [YES_NO.get(key(label)) for label in self.labels]
        if set(answers) == {0, 1}:
            return answers.index(1)
        return self.find(1) if {self.find(0), self.find(1)} == {0, 1} else None


class Entry(NamedTuple):
    """One spelling of a value."""

    stored: str
    label: str
    # Infinite for text.
    value: float


def merge_levels(
    rows: Ints, entries: Sequence[Entry], ranks: Mapping[str, float], steps: Mapping[float, str]
) -> Levels:
    """`rows` index `entries`. Those with one label, or one rank, become a level under the commonest label.

    `steps` names ranks that keep their place though no row has them, so that one row can't renumber the rest.
    """
    counts = np.bincount(rows[rows >= 0], minlength=len(entries))
    groups: dict[str | float, list[int]] = {}
    for index in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        stored, label = key(entries[index].stored), key(entries[index].label)
        groups.setdefault(ranks.get(label, ranks.get(stored, label)), []).append(index)

    # Two values stay two, as an outcome needs.
    if len(groups) > 2:
        highest = max((group for group in groups if not isinstance(group, str)), default=-1)
        groups |= {rank: [] for rank in steps if rank < highest and rank not in groups}

    staged = sum(isinstance(group, str) and bool(_NUMERAL.search(group)) for group in groups) > 1

    def order(group: str | float) -> tuple[int, float, str]:
        if not isinstance(group, str):
            return 0, group, ""
        # Padded digits put "T2" before "T10".
        numbered = _NUMERAL.sub(lambda found: str(_NUMERALS[found[0]]), group) if staged else group
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), numbered)
        return 1, min(entries[index].value for index in groups[group]), padded

    places, labels, aliases = np.full(len(entries) + 1, -1), [], dict[str, int]()
    for place, group in enumerate(sorted(groups, key=order)):
        places[groups[group]] = place
        labels.append(entries[groups[group][0]].label if groups[group] else steps[float(group)])
        aliases |= {key(entries[index].stored): place for index in groups[group]}
    return Levels(places[rows], tuple(labels), aliases)
