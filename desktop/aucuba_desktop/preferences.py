"""The little that is remembered between runs. None of it is patient data."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

MOST_RECENT = 6


def get(name: str) -> str:
    return str(QSettings().value(name, ""))


def put(name: str, value: str) -> None:
    QSettings().setValue(name, value)


def recent_files() -> list[Path]:
    return [Path(line) for line in get("recent").split("\n") if line]


def remember(file: Path) -> None:
    files = dict.fromkeys([file.absolute(), *recent_files()])
    put("recent", "\n".join(map(str, list(files)[:MOST_RECENT])))


def last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return next((file.parent for file in recent_files()), Path(documents))


def private_folder() -> Path:
    """On this machine and for this user alone: never the part of a Windows profile that roams."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder
