"""Brings a column's percentages, multipliers and units to one scale, across both files."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from aucuba_engine.reading.cells import Cells, Reading, State
from aucuba_engine.reading.values import FLAGS
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal
from aucuba_engine.stats.arrays import Bools, Floats, Ints


def on_one_scale(name: str, parts: Sequence[Cells], readings: list[Reading]) -> list[Reading]:
    if not any(part.shows_scale for part in parts):
        return readings
    values = np.concatenate([reading.values for reading in readings])
    states = np.concatenate([reading.states for reading in readings])
    units = np.concatenate([part.by_row("unit") for part in parts])
    powers = np.concatenate([part.by_row("power") for part in parts])
    size, known = len(parts[0].codes), np.isfinite(values)
    second = np.arange(len(values)) >= size

    def example(rows: Bools) -> str:
        row = int((rows & known).argmax())
        part = parts[row >= size]
        return part.grid.text(row - size * (row >= size), part.place)

    clash = _settle_multipliers(values, powers, bool((units[known & (powers != 0)] != "").all()))
    named = {part.unit.replace("μ", "u") for part in parts} - {""}
    if len(named) > 1 and not named <= FLAGS:
        clash = (units == parts[0].unit) & ~second, (units == parts[1].unit) & second
    elif (percent := known & (units == "%")).any():
        _settle_percentages(values, states, percent, size, parts)
    question = None
    if clash:
        text = Message(
            "“{column}” mixes units or scales, as in {first} and {second}. Write all its values in one unit.",
            column=name,
            first=example(clash[0]),
            second=example(clash[1]),
        )
        question = Refusal(text)
    return [
        Reading(values[rows], states[rows], reading.question or question)
        for reading, rows in zip(readings, (~second, second), strict=False)
    ]


def _settle_multipliers(values: Floats, powers: Floats, has_unit: bool) -> tuple[Bools, Bools] | None:
    """Undoes a multiplier that is part of a unit, as in ×10^9/L. Returns rows whose scales can't be squared."""
    known = abs(values) > 0
    scaled, plain = known & (powers != 0), known & (powers == 0)
    if not scaled.any():
        return None
    digits, bare = abs(values[scaled]) / 10.0 ** powers[scaled], abs(values[plain])
    power, *others = np.unique(powers[scaled])
    # Plain numbers that look like the digits before the multiplier may have had it left off.
    among_digits = (bare >= digits.min()) & (bare <= digits.max())
    alike = among_digits if others else np.log10(bare / np.median(digits)) / power < 0.5
    if has_unit and not others and alike.all():
        values[scaled] /= 10.0**power
    elif alike.sum() > (0.25 if has_unit else 0.75) * len(alike):
        plain[plain] = alike
        return scaled, plain
    return None


def _settle_percentages(
    values: Floats, states: Ints, percent: Bools, size: int, parts: Sequence[Cells]
) -> None:
    """Each file follows its own plain numbers, and then the second follows the first."""
    spans = (slice(size), slice(size, None))
    # What 1% may be written as, in each file.
    scales = []
    for part, rows in zip(parts, spans, strict=False):
        signed = percent[rows]
        if signed.any() and _holds_fractions(values[rows], states[rows], signed, part.codes == 0):
            values[rows][signed] = np.round(values[rows][signed] / 100, 12)
            scales.append([0.01])
        else:
            scales.append([1.0] if signed.any() else [1.0, 0.01])
    sizes = [each[each > 0] for each in (abs(values[rows]) for rows in spans)]
    if all(map(len, sizes)):
        ratio = np.median(sizes[0]) / np.median(sizes[1])
        factor = min((a / b for a, b in product(*scales)), key=lambda each: abs(np.log(ratio / each)))
        if factor != 1:
            values[size:] = np.round(values[size:] * factor, 12)
            states[size:] = np.maximum(states[size:], State.REWRITTEN)


def _holds_fractions(values: Floats, states: Ints, percent: Bools, stored: Bools) -> bool:
    """Whether the cells without a percent sign count 100% as 1, as Excel stores percentages."""
    plain = np.isfinite(values) & ~percent
    bare, signed = abs(values[plain]), abs(values[percent])
    if len(bare) < 3 or not (bare % 1).any() or np.quantile(bare, 0.9) > 3:
        return False
    if bare.max() <= 1 and (stored[plain].all() or np.median(signed) > 1):
        return True
    # A limit belongs at an end of the other values, and a result in their middle.
    low, middle, high = np.quantile(bare[bare > 0], [0.05, 0.5, 1])
    limit = states[percent]
    expected = np.select([limit == State.BELOW, limit == State.ABOVE], [low, high], middle)
    return bool(np.median(signed / expected) > 10)
