"""The menu bar."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QActionGroup
from PySide6.QtGui import QKeySequence as Keys
from PySide6.QtWidgets import QMenu, QMenuBar

from aucuba_desktop import language, preferences
from aucuba_desktop.dialogs.help import HelpDialog
from aucuba_desktop.widgets import caption, tell
from aucuba_engine import __version__
from aucuba_engine.report.message import LANGUAGE_NAMES, Message, Text

if TYPE_CHECKING:
    from aucuba_desktop.main_window import MainWindow

THEMES = {"": Message("As the system"), "light": Message("Light"), "dark": Message("Dark")}


def add_choices(
    parent: QMenu | QMenuBar,
    title: Text,
    options: Mapping[Any, Text],
    current: str,
    chosen: Callable[[Any], None],
) -> None:
    menu = parent.addMenu(caption(title))
    group = QActionGroup(menu)
    for value, text in options.items():
        action = group.addAction(menu.addAction(caption(text), partial(chosen, value)))
        action.setCheckable(True)
        action.setChecked(value == current)


def _titled(title: Message, letter: str) -> str:
    """Alt and the letter open the menu."""
    text = caption(title)
    return f"&{text}" if text.startswith(letter) else f"{text}(&{letter})"


def build_menus(window: "MainWindow") -> None:
    bar, files, session, key = QMenuBar(), window.files, window.session, Keys.StandardKey

    def add(menu: QMenu, text: Message, act: Callable[[], object], keys: Any = "") -> None:
        menu.addAction(caption(text), Keys(keys), act)

    file = bar.addMenu(_titled(Message("File"), "F"))
    add(file, Message("Open a file…"), files.ask_to_open, key.Open)
    add(file, Message("Paste cells from Excel"), files.paste, "Ctrl+Shift+V")
    if session and window.workspace:
        add(file, Message("Reload"), files.reload, "F5")
        file.addSeparator()
        add(file, Message("Save project"), files.save, key.Save)
        add(file, Message("Save project as…"), files.save_as, "Ctrl+Shift+S")
        add(file, Message("Save the plan alone…"), files.save_plan)
        add(file, Message("Apply a saved plan…"), files.ask_for_plan)
        file.addMenu(window.workspace.exports.menu)
        file.addSeparator()
        add(file, Message("Close"), files.close, "Ctrl+W")
        edit = bar.addMenu(_titled(Message("Edit"), "E"))
        add(edit, Message("Undo"), session.undo, key.Undo)
        edit.addAction(caption(Message("Redo")), session.redo).setShortcuts(
            [Keys("Ctrl+Y"), Keys("Ctrl+Shift+Z")]
        )
    add(file, Message("Quit"), window.close, "Ctrl+Q")
    view = bar.addMenu(_titled(Message("View"), "V"))
    if workspace := window.workspace:
        for index in range(workspace.tabs.count()):
            view.addAction(
                workspace.tabs.tabText(index),
                Keys(f"Ctrl+{index + 1}"),
                partial(workspace.tabs.setCurrentIndex, index),
            )
        view.addSeparator()
    add_choices(view, Message("Theme"), THEMES, preferences.get("theme"), window.set_theme)
    # Named in all three, so that it can be found from any.
    add_choices(bar, "Language / 语言 / 言語", LANGUAGE_NAMES, language.current(), window.set_language)
    guide = bar.addMenu(_titled(Message("Help"), "H"))
    add(guide, Message("Guide"), lambda: HelpDialog(window, "guide").show(), "F1")
    add(
        guide,
        Message("Why does my number differ from SPSS, MedCalc or R?"),
        lambda: HelpDialog(window, "differences").show(),
    )
    add(guide, Message("Credits and licences"), lambda: HelpDialog(window, "credits").show())
    about = Message(
        "Aucuba {version}. It works offline, and your data never leave this computer.", version=__version__
    )
    add(guide, Message("About Aucuba"), lambda: tell(window, about))
    window.setMenuBar(bar)
