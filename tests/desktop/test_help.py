import re

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QApplication

from aucuba_desktop import preferences
from aucuba_resources import DOCS
from desktop.user import ASAH


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_to_a_page(page):
    links = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_f1_opens_the_guide_in_the_windows_language_and_follows_no_outside_link(user):
    user.open(ASAH)
    user.window.set_language("ja")
    user.wait()
    user.keys("F1")
    browser = user.dialog.browser
    assert "カットオフ値" in browser.toPlainText()
    browser.anchorClicked.emit(QUrl("methods.md"))
    browser.anchorClicked.emit(QUrl("https://example.invalid/"))
    assert browser.toPlainText().startswith("Choices that hold everywhere")


def test_the_window_and_the_exports_have_their_own_languages(user):
    user.open(ASAH)
    user.go_to("Cutoffs")
    user.window.set_language("zh")
    user.wait()
    assert user.table()[0]["截断值"] == "0.22"
    preferences.put("export_language", "en")
    user.tab.tables.copy.click()
    assert "Youden index" in QApplication.clipboard().text()
