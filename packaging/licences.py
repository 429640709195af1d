"""The licence texts of everything that a build bundles, in one folder."""

import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from tools import CondaPackage, files_in, write

LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Qt's wheels name their licence but lack its text. The LGPL is a set of additions to the GPL, so both go in.
QT_WHEELS = {"pyside6_essentials", "shiboken6"}
QT_TEXTS = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]
INTRODUCTION = """\
Aucuba is built on the programs and fonts below. Each has its licence in the folder of the same name.

Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and other contributors. They are used,
unchanged, under version 3 of the GNU Lesser General Public License. They are separate files, in
site-packages/PySide6 and site-packages/shiboken6, and you may replace them with your own build.
After changing a .py file, delete the __pycache__ folder beside it. Their source code is at
https://download.qt.io/official_releases/ (qt and QtForPython).
The notices of the libraries inside Qt are at https://doc.qt.io/qt-6/licenses-used-in-qt.html

"""


def gather(packages: list[CondaPackage], site: Path, folder: Path) -> None:
    names = []
    for name, home, texts in _components(packages, site):
        if not texts:
            raise FileNotFoundError(f"{name} has no licence text")
        for text in texts:
            inner = text.relative_to(home) if text.is_relative_to(home) else Path(f"{text.name}.txt")
            place = folder / name / Path(*(part for part in inner.parts if part != "licenses"))
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, place)
        names.append(name)
    write(folder / "README.txt", INTRODUCTION + "".join(f"{name}\n" for name in sorted(names)))


def _components(packages: list[CondaPackage], site: Path) -> Iterator[tuple[str, Path, list[Path]]]:
    for package in packages:
        home = package.folder / "info" / "licenses"
        yield f"{package.name}-{package.version}", home, files_in(home)
    for wheel in distributions(path=[str(site)]):
        name = re.sub(r"[-.]", "_", wheel.name.lower())
        if name != "aucuba":
            home = next(path for path in site.glob("*.dist-info") if path.name.lower().startswith(f"{name}-"))
            yield f"{name}-{wheel.version}", home, _texts(home) + (QT_TEXTS if name in QT_WHEELS else [])
    for name, fonts in (
        ("fonts", "aucuba_resources/fonts"),
        ("matplotlib_fonts", "matplotlib/mpl-data/fonts/ttf"),
    ):
        yield name, site / fonts, _texts(site / fonts)


def _texts(folder: Path) -> list[Path]:
    return [path for path in files_in(folder) if LICENCE_FILE.search(str(path.relative_to(folder)))]
