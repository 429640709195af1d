"""Examples, icons, fonts, help and translations."""

from pathlib import Path

FOLDER = Path(__file__).parent
