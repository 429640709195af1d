"""What is left out of Python and of the wheels."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

STANDARD_LIBRARY = "config-* curses ensurepip idlelib lib2to3 pydoc_data sqlite3 test tkinter turtle* venv"
# _wmi crashes under Wine, and Python does without it. The others are tests, or need a library that is not shipped.
EXTENSIONS = re.compile(
    r"(_crypt|_ctypes_test|_curses\w*|_hashlib|_msi|_sqlite3|_ssl|_test\w+|_tkinter|_uuid|_wmi|_?xx\w+|nis|readline)\."
)
WHEELS = (
    ".lock bin share *.whl matplotlib/mpl-data/sample_data pyqtgraph/examples PIL/_avif.* PIL/_imagingtk.* "
    "shiboken6/include shiboken6/lib **/tests **/*.pyi **/*.pxd **/*.pyx **/*.h **/*.c **/*.cpp **/*.lib **/*.a"
)
# pyqtgraph imports OpenGL, Svg and Test. Qt's own Gui needs DBus on Linux and macOS.
QT_MODULES = "Core|DBus|Gui|OpenGL|OpenGLWidgets|Svg|Test|Widgets|XcbQpa"
QT_PLUGINS = (
    "qwindows|qcocoa|qxcb|qoffscreen|qsvg|qsvgicon|qxdgdesktopportal|(compose|ibus)platforminputcontextplugin"
)
QT_KEPT = re.compile(
    rf"""\w+\.py | support/.*
    | (Qt/lib/)? (lib)? Qt6?({QT_MODULES})\..*
    | (lib)?pyside6\.abi3\..* | Qt/lib/libicu.* | (msvcp|vcruntime)140.*
    | (Qt/)? plugins/\w+/(lib)?({QT_PLUGINS})\.\w+
    | (Qt/)? translations/qtbase_(en|ja|zh_CN)\.qm""",
    re.VERBOSE,
)


def prune(folder: Path, site: Path) -> None:
    _remove(folder.rglob("__pycache__"))
    for root, patterns in ((site.parent, STANDARD_LIBRARY), (site, WHEELS)):
        for pattern in patterns.split():
            _remove(root.glob(pattern))
    extensions = [*folder.glob("DLLs/*"), *site.parent.glob("lib-dynload/*")]
    _remove(path for path in extensions if EXTENSIONS.match(path.name))
    qt = site / "PySide6"
    # In reverse order, a folder comes after what it holds.
    for path in sorted(qt.rglob("*"), reverse=True):
        if not (any(path.iterdir()) if path.is_dir() else QT_KEPT.fullmatch(path.relative_to(qt).as_posix())):
            _remove([path])


def _remove(paths: Iterable[Path]) -> None:
    for path in sorted(paths, reverse=True):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
