"""Choosing a writer by a file's suffix. Each is slow to import, so only the one in use is."""

from collections.abc import Sequence
from pathlib import Path

from aucuba_engine.progress import Progress
from aucuba_engine.report.message import Language
from aucuba_engine.report.report import Results


def write_document(results: Sequence[Results], path: Path, language: Language, progress: Progress) -> None:
    if path.suffix.lower() == ".docx":
        from aucuba_engine.export import word

        word.write_document(results, path, language, progress)
    else:
        from aucuba_engine.export import excel

        excel.write_workbook(results, path, language, progress)
