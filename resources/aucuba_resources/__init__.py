"""Examples, icons, fonts, help and translations."""

from pathlib import Path

FOLDER = Path(__file__).parent
# A wheel carries the manual here; a checkout has it at its root.
DOCS = FOLDER / "docs" if (FOLDER / "docs").is_dir() else FOLDER.parents[1] / "docs"
