"""Validation patients can't validate a cutoff that they helped to choose."""

import zlib

from aucuba_engine.reading.dataset import Column
from aucuba_engine.reading.values import key
from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Notice, Severity
from aucuba_engine.study.study import Study


def held_out(study: Study) -> int:
    """A checksum of who validates. By a column, that is the same whoever is left out."""
    if (validation := study.plan.validation) and validation.column and validation.value is not None:
        return zlib.crc32(f"{validation.column}={key(validation.value)}".encode())
    return zlib.crc32(study.cohort.rows[~study.cohort.development].astype("<i8").tobytes())


def saw_validation(study: Study, column: Column) -> bool:
    """Whether validation patients may have helped to choose the cutoff that `column` was split at."""
    validation = study.plan.validation
    if not (column.chosen_from_data and validation) or validation.file:
        return False
    recipe = next(recipe for recipe in study.plan.new_columns if recipe.name == column.name)
    own = recipe.chosen_from_data and recipe.held_out != held_out(study)
    return own or any(saw_validation(study, source) for source in column.sources)


def leaks(study: Study) -> list[Notice]:
    names = filter(None, (*study.plan.used_columns, study.plan.analyses.survival_roc.groups))
    columns = filter(None, map(study.dataset.columns.get, dict.fromkeys(names)))
    leaked = [column.name for column in columns if saw_validation(study, column)]
    text = Message(
        "The cutoff of {columns} was not chosen with these validation patients held out, so they can't validate it.",
        columns=leaked,
    )
    return [Notice("validation_leak", text, Severity.WARNING)] * bool(leaked)
