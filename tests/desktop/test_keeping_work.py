import os
import threading

import openpyxl
import pytest
from PySide6.QtWidgets import QApplication

from aucuba_desktop import calculation, preferences, recovery
from aucuba_engine.report.plot import PALETTE
from desktop.user import ASAH


def test_a_project_reopens_to_the_same_figures_without_its_source(user, new_user, tmp_path):
    (source := tmp_path / "a.csv").write_bytes(ASAH.path.read_bytes())
    user.open(source)
    user.window.session.set_plan(ASAH.plan)
    user.wait()
    shown = user.table()
    user.keys("Ctrl+S")
    user.give_file(tmp_path / "study")
    assert user.window.windowTitle() == "study.aucuba – Aucuba"
    source.unlink()
    later = new_user()
    later.open(tmp_path / "study.aucuba")
    assert later.table() == shown


def test_unsaved_work_is_not_lost_without_a_question(user, tmp_path):
    user.open(ASAH)
    user.tick("age")
    user.window.close()
    user.press("Cancel")
    assert user.window.isVisible()
    user.window.close()
    user.press("Save project")
    user.give_file(tmp_path / "study.aucuba")
    assert (tmp_path / "study.aucuba").exists()
    assert not user.window.isVisible()


def test_a_failed_save_keeps_the_window_open(user, tmp_path):
    user.open(ASAH)
    user.tick("age")
    user.window.session.file = tmp_path / "gone" / "study.aucuba"
    user.window.close()
    user.press("Save project")
    assert "could not be saved" in user.dialog.text()
    assert user.window.isVisible()
    assert user.window.session.unsaved


def test_undo_and_redo(user):
    user.open(ASAH)
    user.tick("age")
    user.keys("Ctrl+Z")
    assert (len(user.table()), user.window.session.unsaved) == (3, False)
    user.keys("Ctrl+Y")
    assert user.table()[-1]["Predictor"] == "age"


def test_a_crash_leaves_a_private_copy_and_a_clean_exit_does_not(user, new_user, monkeypatch):
    user.open(ASAH)
    user.window.recovery._timer.setInterval(10)
    user.tick("age")
    folder = preferences.private_folder()
    user.qtbot.waitUntil(lambda: any(folder.glob("*.aucuba")))
    assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0
    assert recovery.abandoned() == []
    # What a crash does: the lock lapses, and the copy stays.
    user.window.recovery._copy[1].unlock()
    later = new_user()
    later.press("Recover it")
    assert later.plan == user.plan
    assert later.window.session.unsaved
    later.window.close()
    later.press("Don't save")
    assert list(folder.iterdir()) == []


def test_duplicated_plans_are_kept_apart_and_exported_together(user, tmp_path):
    user.open(ASAH)
    user.press("Duplicate plan")
    user.press("Good (72)")
    user.space.exports.write_document(tmp_path / "both.xlsx")
    user.wait()
    aucs = [
        row[3]
        for row in openpyxl.load_workbook(tmp_path / "both.xlsx")["Summary"].values
        if row[0] == "s100b"
    ]
    assert pytest.approx(0.7313686) in aucs
    assert pytest.approx(1 - 0.7313686) in aucs


def test_a_saved_plan_applies_to_next_months_file(user, tmp_path):
    user.open(ASAH)
    user.window.files.save_plan()
    user.give_file(tmp_path / "plan")
    (later := tmp_path / "later.csv").write_text("".join(ASAH.path.read_text().splitlines(True)[:81]))
    user.open(later)
    user.window.files.ask_for_plan()
    user.give_file(tmp_path / "plan.json")
    assert user.table()[0]["Patients"] == "80"


def test_a_figures_style_is_kept_in_every_tab_and_saved(user, tmp_path):
    user.open(ASAH)
    user.press("Save figure")
    user.type("Name of ndka", "NDKA")
    assert user.dialog is not None
    user.qtbot.waitUntil(lambda: not user.dialog.preview.pixmap().isNull(), timeout=30_000)
    user.press("Save figure")
    user.give_file(tmp_path / "roc.svg")
    assert "NDKA" in (tmp_path / "roc.svg").read_text("utf-8")
    user.go_to("Decision curve")
    assert ("NDKA", PALETTE[1]) in [
        (text, series.colour) for text, series, _ in user.tab.plot_view.legend.entries
    ]
    user.press("Copy table")
    assert "0.204" in QApplication.clipboard().text()
    user.press("Copy figure")
    assert not QApplication.clipboard().image().isNull()


def test_results_that_are_out_of_date_are_greyed_and_cannot_be_copied(user, monkeypatch):
    user.open(ASAH)
    release, overview = threading.Event(), calculation.overview
    monkeypatch.setattr(calculation, "overview", lambda *given: release.wait(30) and overview(*given))
    user.window.session.edit(("predictors", 0), None)
    user.qtbot.waitUntil(
        lambda: user.tab.tables.graphicsEffect() is not None and user.window.cancel.isVisible()
    )
    assert not user.tab.tables.copy.isEnabled()
    assert not user.tab.copy_figure.isEnabled()
    user.click(user.window.cancel)
    release.set()
    assert user.tab.section is None
    assert "Stopped" in user.words
    user.tick("age")
    assert [row["Predictor"] for row in user.table()] == ["ndka", "wfns", "age"]


def test_an_unexpected_error_is_calm_keeps_the_work_and_logs_no_value(user, monkeypatch):
    def broken(*given):
        raise ValueError("could not convert " + "Yamada Hanako")

    user.open(ASAH)
    monkeypatch.setattr(calculation, "overview", broken)
    user.tick("age")
    assert "Your data and choices are safe" in user.words
    assert len(user.plan.predictors) == 4
    log = (preferences.private_folder() / "errors.log").read_text()
    assert "ValueError" in log
    assert "Yamada" not in log + user.words
    user.faults.clear()


def test_an_error_while_qt_draws_is_reported_rather_than_crashing(user, monkeypatch):
    user.open(ASAH)
    reported = []
    monkeypatch.setattr("sys.excepthook", lambda kind, error, trace: reported.append(kind))
    monkeypatch.setattr(user.tab.tables.view, "_spread", [].pop)
    user.window.resize(1000, 600)
    user.wait()
    assert set(reported) == {IndexError}
