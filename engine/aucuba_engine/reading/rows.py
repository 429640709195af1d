"""Tells the patients beneath a header from summaries, legends and notes."""

import re
from typing import NamedTuple

import numpy as np

from aucuba_engine.reading.dates import parse_date
from aucuba_engine.reading.grid import Grid
from aucuba_engine.reading.values import is_missing_mark, key, parse_bare_number, spell
from aucuba_engine.stats.arrays import Bools, Floats, Ints

# Layout shows in the first columns; more would only cost time.
MOST_COLUMNS = 200
_SAMPLE = 400
_TAIL = 60
_MOST_SUSPECTS = 500
_MOST_LABELS = 20
_OBSERVED = re.compile(r"median|min|max|中位|中央|最")
_SUMMARY = re.compile(
    r"\W*(?:(?:grand |sub|overall )?(?:totals?|sum|means?|average|avg|median|s\.?d|std|stdev|sem?|variance"
    r"|standard (?:deviation|error)|min(?:imum)?|max(?:imum)?|count|iqr|range|summe|gesamt|mittelwert|moyenne)"
    r"(?:[\W_]\D{0,20}| ?\(.*\))?"
    r"|n(?: ?[:=]| ?\(.*\))?"
    r"|.{0,8}(?:平均|均值|均数|[合总小総] ?[计計]|总和|中位数|中央値|标准差|標準偏差|最[大小][值値]|例数).{0,8})\s*",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[=:]|^[*†‡※注#]|(?: \S+){3}")


class Glance(NamedTuple):
    """Cells read just well enough to judge a layout. A missing mark is filled, but no value and no word."""

    # Numbers and dates; NaN elsewhere.
    values: Floats
    # Places in `keys`; 0 where there is no word.
    words: Ints
    filled: Bools
    keys: list[str]


def glance(grid: Grid, rows: Ints, columns: Ints) -> Glance:
    part = grid.take(rows, columns)
    has_text = part.codes > 0
    codes, places = np.unique(part.codes[has_text], return_inverse=True)
    values, words, keys = np.full(len(codes), np.nan), np.zeros(len(codes), int), {"": 0}
    for place, code in enumerate(codes.tolist()):
        text = key(grid.texts[code])
        if number := parse_bare_number(text):
            values[place] = number.value
        elif days := parse_date(text):
            values[place] = min(days.values())
        elif not is_missing_mark(text):
            words[place] = keys.setdefault(text, len(keys))
    seen = Glance(part.numbers, np.zeros(part.codes.shape, int), part.filled(), list(keys))
    seen.values[has_text], seen.words[has_text] = values[places], words[places]
    return seen


class _Fit(NamedTuple):
    """How one row's cells compare with their columns."""

    usual: int
    # Words among numbers, numbers among words, and words unlike the rest of their column.
    foreign: int
    # A new number in a column of a few codes, such as 0.36 among zeros and ones.
    odd: bool
    # An empty cell in a column that is nearly always filled.
    gap: bool
    # A category that others have too. Every patient with an outcome has one.
    category: bool
    # The first cell stands in a column of categories.
    leads_category: bool
    leads_foreign: bool
    # It has numbers, and its only foreign cells could be rare categories.
    plausible: bool


class _Place(NamedTuple):
    after_skipped: bool
    # Beneath a blank or skipped row.
    apart: bool
    near_end: bool
    # Beneath the last row that is plainly a patient.
    trailing: bool


def sort_rows(grid: Grid, filled: Bools, body: Ints, header_rows: Ints) -> tuple[Bools, Bools]:
    """Which rows of `body` are patients, and which of those are doubtful."""
    keep, doubtful = ~_repeats_header(grid, body, header_rows), np.zeros(len(body), bool)
    sample = np.arange(0, len(body), 1 + len(body) // _SAMPLE)
    in_table = filled[header_rows].any(axis=0) | (filled[body[sample]].mean(axis=0) >= 0.25)
    columns = np.flatnonzero(in_table)[:MOST_COLUMNS]
    if not len(columns):
        return keep, doubtful
    present = filled[:, columns][body]
    leading = grid.codes[body, columns[present.argmax(axis=1)]]
    codes, counts = np.unique(leading[leading > 0], return_counts=True)
    # A label on many rows, such as "total" for a kind of operation, is a category.
    rare = codes[counts <= max(1, min(len(body) // 10, _MOST_LABELS))].tolist()
    labelled = np.isin(leading, [code for code in rare if _SUMMARY.fullmatch(grid.texts[code])])
    blank_above = np.diff(body, prepend=body[0] - 1) > 1
    blank_above &= blank_above.mean() < 0.5
    suspected = blank_above | np.roll(blank_above, -1) | (present.sum(axis=1) <= 1)
    suspected[:2] = suspected[-_TAIL:] = True
    suspects = np.union1d(*(np.flatnonzero(rows & keep)[-_MOST_SUSPECTS:] for rows in (suspected, labelled)))
    looked_at = np.union1d(sample, suspects)
    seen = glance(grid, body[looked_at], columns)
    profile = _Profile(seen, (keep & ~labelled)[looked_at])
    lines = dict(zip(suspects.tolist(), np.searchsorted(looked_at, suspects).tolist(), strict=True))
    fits = {row: profile.fit(at) for row, at in lines.items()}
    clean = [row for row, fit in fits.items() if not (fit.foreign or fit.odd or fit.gap)]
    last_clean, group_start = max([len(body) - _TAIL, *clean]), 0
    # Working out a row's statistics passes over the whole table, so a huge one affords only its last rows.
    first_recomputed = suspects[-max(5, 2_000_000 // len(body)) :].min(initial=len(body))

    for row, fit in fits.items():
        words = [seen.keys[word] for word in seen.words[lines[row]] if word]
        after_skipped = row > 0 and not keep[row - 1]
        apart = after_skipped or bool(blank_above[row])
        place = _Place(after_skipped, apart, row >= len(body) - _TAIL, row > last_clean)
        label = key(grid.texts[leading[row]]) if labelled[row] else ""
        if _is_note(fit, place, words) or _is_named_summary(fit, place, label):
            keep[row] = False
        elif row >= first_recomputed and (chance := _allowed_chance(fit, place, label)):
            above = np.flatnonzero(keep[:row])
            everyone = above if len(above) > 2 else np.flatnonzero(keep)[len(above) + 1 :]
            groups = [everyone, above[above >= group_start]]
            if apart and fit.category and fit.leads_category:
                first = glance(grid, body[[*everyone, row]], columns[[present[row].argmax()]])
                same = np.where(first.words > 0, first.words, first.values)[:, 0]
                groups.append(everyone[same[:-1] == same[-1]])
            values = seen.values[lines[row]]
            numeric = np.flatnonzero(np.isfinite(values))[:20]
            others = (glance(grid, body[rows], columns[numeric]).values for rows in groups)
            observed = _OBSERVED.search(label) is not None
            share = 1 if observed or fit.category else 2 / 3
            keep[row] = not any(
                _is_computed(values[numeric], each, chance, observed, share) for each in others
            )
        doubtful[row] = (
            keep[row] and place.trailing and ((apart and fit.gap) or bool(label and not fit.category))
        )
        group_start = row if apart and keep[row] else group_start
    return keep, doubtful


def _repeats_header(grid: Grid, body: Ints, header_rows: Ints) -> Bools:
    repeats = np.zeros(len(body), bool)
    for row in header_rows:
        if len(named := np.flatnonzero(grid.codes[row] > 0)) > 1:
            alike = np.flatnonzero(grid.codes[body, named[0]] == grid.codes[row, named[0]])
            repeats[alike] |= (grid.codes[body[alike]][:, named] == grid.codes[row, named]).all(axis=1)
    return repeats


def _is_note(fit: _Fit, place: _Place, words: list[str]) -> bool:
    noted = any(map(_NOTE.search, words))
    if fit.usual == 0:
        return noted or (not fit.plausible and (fit.gap or place.apart))
    if not place.trailing or fit.foreign < fit.usual or (fit.plausible and not noted):
        return False
    # A legend shows real codes, so only its place, a heading or an equals sign gives it away.
    headed = fit.leads_foreign and fit.foreign > fit.usual
    return place.apart or (fit.gap and (headed or any("=" in word for word in words)))


def _is_named_summary(fit: _Fit, place: _Place, label: str) -> bool:
    # Beside a category, "Max" may be a name; among categories, "N" may be a no.
    if not label:
        return False
    if fit.category:
        misplaced = (
            fit.leads_foreign and not fit.leads_category and len(label) > 1 and not _OBSERVED.search(label)
        )
        return misplaced and place.trailing and (fit.odd or fit.gap)
    unlike = fit.odd or fit.gap or place.apart or fit.foreign > 1
    return not fit.leads_category or (place.trailing and len(label) > 1 and unlike)


def _allowed_chance(fit: _Fit, place: _Place, label: str) -> float:
    """How rare a coincidence it must be that the row's numbers are statistics of others; 0 for a plain patient."""
    if fit.category and not _OBSERVED.search(label):
        if place.trailing and place.apart and fit.gap:
            return 0.2 if place.after_skipped else 0.02
        return 0.001 if label else 1e-5 if place.trailing else 5e-4 if place.apart and place.near_end else 0
    if label and (len(label) > 1 or not fit.leads_category):
        return 1 if place.trailing or place.apart else 0.001
    if fit.odd or fit.gap:
        return 0.2 if place.trailing else 0.001
    return 1e-4 if place.apart or fit.leads_foreign else 0


class _Profile:
    """What the columns usually hold."""

    def __init__(self, seen: Glance, typical: Bools) -> None:
        self._seen, self._typical = seen, typical
        self._values, self._words = seen.values[typical], seen.words[typical]
        numbers, words = np.isfinite(self._values).sum(axis=0), (self._words > 0).sum(axis=0)
        self._numeric, self._textual = numbers > words, words > 4 * numbers
        self._always = seen.filled[typical].sum(axis=0) >= 0.7 * typical.sum()
        value_steps, word_steps = (
            (np.diff(np.sort(cells, axis=0), axis=0) > 0).sum(axis=0) for cells in (self._values, self._words)
        )
        self._coded = self._numeric & (value_steps > 0) & (value_steps < np.minimum(numbers / 2, 8))
        self._free = ~self._numeric & (word_steps > words / 2)
        self._two_words = ~self._numeric & (word_steps <= 1 + (words < len(self._words)))
        self._categorical = self._coded | ~(self._numeric | self._free)

    def fit(self, at: int) -> _Fit:
        values, words, filled = self._seen.values[at], self._seen.words[at], self._seen.filled[at]
        same = ((self._words == words) & (words > 0)) | (self._values == values)
        known, is_number, first = same.sum(axis=0) > self._typical[at], np.isfinite(values), filled.argmax()
        foreign = (words > 0) & (self._numeric | ~(known | self._free))
        foreign |= is_number & self._textual & ~known
        # Names and remarks are all different: only their form can be compared. So too for a lone event.
        if (
            words[first]
            and not known[first]
            and (self._free[first] or (self._two_words[first] and self._typical[at]))
        ):
            text = self._seen.keys[words[first]]
            others = (self._seen.keys[word] for word in self._words[:, first] if word != words[first])
            foreign[first] = not any(
                len(text) <= 2 * len(each) and _form(text) == _form(each) for each in others
            )
        return _Fit(
            usual=int((filled & ~foreign).sum()),
            foreign=int(foreign.sum()),
            odd=bool((is_number & self._coded & ~known).any()),
            gap=bool((self._always & ~filled).any()),
            category=bool((known & self._categorical & ~foreign).any()),
            leads_foreign=bool(foreign[first]),
            plausible=not (foreign & (self._numeric | self._free | is_number)).any()
            and bool(is_number.any() or filled.all()),
            leads_category=bool(self._categorical[first] and (is_number[first] or not self._numeric[first])),
        )


def _form(text: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text))


@np.errstate(all="ignore")
def _is_computed(values: Floats, others: Floats, allowed_chance: float, observed: bool, share: float) -> bool:
    """Whether a `share` of `values` are one statistic of the columns of `others`, to the decimals that they show."""
    matches, chances = [], []
    for value, column in zip(values.tolist(), others.T, strict=True):
        if len(column := column[np.isfinite(column)]) < 2:
            continue
        size, mean, spread = len(column), column.mean(), column.std(ddof=1)
        computed = [mean, column.sum(), size, spread, column.std(), spread / size**0.5]
        statistics = np.quantile(column, [0, 0.5, 1]) if observed else np.array(computed)
        step = 10.0 ** -min(len(spell(value).partition(".")[2]), 8)
        # The chance that a patient's value falls as near to the statistic. A rounded mean of codes says nothing.
        chance = step / max(spread, abs(value - mean), step)
        if observed or chance < 1:
            matches.append(abs(statistics - value) <= 0.5001 * step)
            chances.append(chance)
    return any(
        hits.mean() >= share and np.prod(chances, where=hits) <= allowed_chance
        for hits in np.transpose(matches)
    )
