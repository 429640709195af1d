"""The little that is remembered between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

MOST_RECENT = 6


def get(name: str) -> str:
    return str(_settings().value(name, ""))


def put(name: str, value: str) -> None:
    _settings().setValue(name, value)


def recent_files() -> list[Path]:
    return [Path(line) for line in get("recent").split("\n") if line]


def remember(file: Path) -> None:
    files = dict.fromkeys([file.absolute(), *recent_files()])
    put("recent", "\n".join(map(str, list(files)[:MOST_RECENT])))


def last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return next((file.parent for file in recent_files()), Path(documents))


def private_folder() -> Path:
    folder = _local_folder()
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def _settings() -> QSettings:
    return QSettings(str(_local_folder() / "settings.ini"), QSettings.Format.IniFormat)


def _local_folder() -> Path:
    """Never the part of a Windows profile that roams: even a file's name can name a patient."""
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
