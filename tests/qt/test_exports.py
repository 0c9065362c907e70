import json
import re
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QLocale, QPointF, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget
from pytest import approx

from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.primitives.figure import Figure
from linreg_gui.core import progress
from linreg_gui.export import animation
from linreg_gui.qt.analyse.coefficients import CoefficientsPanel
from linreg_gui.qt.figures.grid_plot import GridPlot
from linreg_gui.qt.threads.controller import Request
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.actions.revising import set_to_predict
from tests.export.test_figures import markers_in
from tests.qt.user import CTRL, SHIFT, Key
from tests.samples import HOUSES


def control(dialog, name):
    return next(each for each in dialog.findChildren(QWidget) if each.accessibleName() == name)


def opened(user, name):
    user.menu(user.window.exports, name)
    dialog = user.dialog()
    user.settle()
    return dialog


def saved(user, dialog, path, *, wait=True):
    user.press("Save…", dialog)
    user.until(lambda: isinstance(QApplication.activeModalWidget(), QFileDialog))
    return user.name_file(path, wait=wait)


def texts(path):
    return [each.text for each in ElementTree.parse(path).findall(".//{*}text")]


def test_every_file_of_the_menu(user, tmp_path):
    exports = user.start(HOUSES).exports
    names = [a.objectName() for a in exports.actions() if a.objectName().count("_") == 2]
    assert len(names) == 7
    for name in names:
        user.menu(exports, name)
        assert "area" in user.name_file(tmp_path / ".".join(name.rsplit("_", 1))).read_text("utf-8")


@pytest.mark.parametrize(("locale", "slope"), [("en_GB", "0.165118878"), ("de_DE", "0,165118878")])
def test_copied_parameters_have_the_systems_decimal_mark(locale, slope, user, request):
    usual = QLocale()
    request.addfinalizer(lambda: QLocale.setDefault(usual))
    QLocale.setDefault(QLocale(locale))
    user.start(HOUSES)
    user.key(Key.Key_C, CTRL | SHIFT)
    user.settle()
    assert f"area\t{slope}" in QApplication.clipboard().text()


def test_in_analyse_every_export_is_of_the_answer(user, tmp_path):
    exports = user.start(HOUSES).exports
    user.menu(exports, "export_step")
    user.switch("analyse")
    user.menu(exports, "export_parameters_csv")
    assert "0.165118878" in user.name_file(tmp_path / "a.csv").read_text()
    assert not user.find("export_step", QAction).isVisible()
    dialog = opened(user, "export_figure")
    user.choose(control(dialog, "Format"), ".svg")
    words = " ".join(texts(saved(user, dialog, tmp_path / "a.svg")))
    assert "0.1651" in words
    assert not re.search("Now|Click|…", words)


def test_the_report_holds_what_was_typed_under_predict(user, tmp_path):
    window = user.start(HOUSES)
    typed = partial(set_to_predict, rows=({"area": "2000"},), measured="350")
    window.workbench.controller.do(Request(typed))
    user.settle()
    user.menu(window.exports, "export_report_html")
    report = user.name_file(tmp_path / "a.html").read_text("utf-8")
    cells = re.findall(r'<td title="(2000|350)">[^/]*/td><td title="([^"]+)"', report)
    assert {given: float(found) for given, found in cells} == pytest.approx(
        {"2000": 357.03, "350": 1957.4}, rel=3e-5
    )


def test_a_figure_of_the_fit_can_have_log_axes(user, tmp_path):
    user.start({"dose": [1, 10, 100, 1000], "y": [1, 3, 2, 5]})
    dialog = opened(user, "export_figure")
    user.choose(control(dialog, "Format"), ".svg")
    user.click(control(dialog, "Log x"))
    user.settle()
    root = ElementTree.parse(saved(user, dialog, tmp_path / "a.svg"))
    gaps = np.diff(markers_in(root)[0])
    assert gaps == approx([gaps[0]] * 3, abs=0.02)


def test_the_step_view_follows_the_run_in_each_topic(user):
    user.start(HOUSES)
    page = user.tab("working")
    user.choose(page.topic, "gradient")
    user.tool("step")
    user.settle()
    assert r"\nabla J(\theta^{(1)})" in page.text.as_typed()
    user.choose(page.topic, "equation")
    user.settle()
    page.text.setFocus()
    user.key(Key.Key_A, CTRL)
    user.key(Key.Key_C, CTRL)
    assert "10520" in QApplication.clipboard().text()  # the sum of the areas, in XᵀX


def test_a_figure_has_the_words_size_and_format_that_were_chosen(user, tmp_path):
    user.start(HOUSES)
    dialog = opened(user, "export_figure")
    before = dialog.preview.content
    control(dialog, "Title").setText("Prices <b> & sizes")
    control(dialog, "x label").setText("Area (ft²)")
    user.choose(control(dialog, "Size"), control(dialog, "Size").itemData(1))
    user.settle()
    assert dialog.preview.content != before

    image = QImage(saved(user, dialog, tmp_path / "a.png"))
    assert (image.width(), image.dotsPerMeterX()) == approx((8.5 / 2.54 * 300, 11811), abs=2)
    user.press("Copy", dialog)
    user.settle()
    assert QApplication.clipboard().image().size() == image.size()

    user.choose(control(dialog, "Format"), ".pdf")
    content = saved(user, dialog, tmp_path / "a.pdf").read_bytes()
    page = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", content)
    assert [float(size) * 2.54 / 72 for size in page.groups()] == approx([8.5, 7], abs=0.03)

    user.choose(control(dialog, "Format"), ".svg")
    user.choose(control(dialog, "Legend"), "none")
    saved(user, dialog, tmp_path / "fig 2.1")
    assert {"Prices <b> & sizes", "Area (ft²)", "price"} <= set(texts(tmp_path / "fig 2.1.svg"))


def test_a_typed_extension_chooses_the_figures_format(user, tmp_path):
    user.start(HOUSES)
    dialog = opened(user, "export_figure")
    assert control(dialog, "Format").currentData() == ".png"
    assert saved(user, dialog, tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    assert not list(tmp_path.glob("*.png"))


def test_the_figure_dialog_opens_with_the_format_of_the_last_figure(user, tmp_path):
    user.start(HOUSES)
    dialog = opened(user, "export_figure")
    user.choose(control(dialog, "Format"), ".pdf")
    saved(user, dialog, tmp_path / "a.pdf")
    user.press("Close", dialog)
    user.settle()
    dialog = opened(user, "export_figure")
    assert control(dialog, "Format").currentData() == ".pdf"
    assert not control(dialog, "Resolution").isVisible()


def test_an_animation_loops_over_the_steps_and_leaves_the_study_as_it_is(user, tmp_path):
    user.start(HOUSES, alpha=0.2)
    dialog = opened(user, "export_animation")
    control(dialog, "Up to step").setValue(4)
    user.choose(control(dialog, "Width"), 800)
    with Image.open(saved(user, dialog, tmp_path / "run.gif")) as gif:
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
        assert (gif.info["loop"], len(frames), gif.width) == (0, 5, approx(800, abs=2))
    changed = (frames[0] != frames[-1]).any(axis=2)[60:]  # under the titles
    assert all(third.any() for third in np.array_split(changed, 3, axis=1))
    assert user.result.iterations == 0


def test_a_cancelled_animation_leaves_no_file(user, tmp_path, monkeypatch):
    def endless(*arguments):
        while True:
            progress.report(0.5)

    monkeypatch.setattr(animation, "_at_step", endless)
    window = user.start(HOUSES)
    saved(user, opened(user, "export_animation"), tmp_path / "run.gif", wait=False)
    user.until(lambda: window.workbench.writing)
    user.cancel()
    user.until(lambda: not list(tmp_path.glob(".linreg-*")))
    assert not (tmp_path / "run.gif").exists()


@pytest.mark.parametrize("last", [0, 79, 80, 81, 500, 10_000_000])
def test_frames_run_from_the_start_to_the_end_without_repeats(last):
    steps = animation.steps_shown(last)
    assert (steps[0], steps[-1], len(steps)) == (0, last, min(last + 1, animation.MAX_FRAMES))
    assert (np.diff(steps) > 0).all()


def test_watch_says_which_fit_it_exports_in_the_menu_and_in_the_file(user, tmp_path):
    exports = user.start(HOUSES, alpha=0.01).exports
    user.window.workbench.controller.do(Request(lambda study: forward(study, 51)))
    user.settle()
    item = user.find("export_parameters_json", QAction)
    user.menu(exports, "export_parameters_json")
    assert item.text() == "Parameters as &JSON (exact fit)…"
    written = json.loads(user.name_file(tmp_path / "a.json").read_text("utf-8"))
    assert "This is the exact fit, not step 51 of the run in the window." in written["notes"]
    user.menu(exports, "export_step")
    user.menu(exports, "export_parameters_json")
    assert item.text() == "Parameters as &JSON (step 51)…"
    assert json.loads(user.name_file(tmp_path / "b.json").read_text("utf-8"))["iterations"] == 51


@pytest.mark.parametrize("rate", [7, 15, 24, 50])
def test_a_gif_plays_at_the_chosen_frame_rate(rate):
    delays = animation.frame_delays(2 * rate, rate)
    assert sum(delays) == 2000
    assert all(delay % 10 == 0 and abs(delay - 1000 / rate) < 10 for delay in delays)


def test_a_column_widens_for_a_number_that_does_not_fit(user):
    user.start(HOUSES)
    user.switch("analyse")
    table = user.window.findChild(CoefficientsPanel).table
    table.setColumnWidth(1, 20)
    needed = table.fontMetrics().horizontalAdvance("0.1651")
    user.until(lambda: table.columnWidth(1) > needed)


def test_the_study_keeps_what_was_chosen_for_a_figure(user, qtbot):
    window = user.start(HOUSES)
    user.switch("analyse")
    dialog = opened(user, "export_figure")
    qtbot.keyClicks(control(dialog, "y from"), "lots")
    user.settle()
    assert "must be a number" in dialog.preview.content
    assert not control(dialog, "Save…").isEnabled()
    control(dialog, "y from").clear()
    qtbot.keyClicks(control(dialog, "y from"), "0")
    qtbot.keyClicks(control(dialog, "y label"), "A_{405}")
    user.settle()
    user.press("Close", dialog)
    user.settle()
    style = window.workbench.study.figures["fit"]
    assert (style.y_min, style.y_label, style.y_quantity) == (0, "A_{405}", "price")
    assert window.documents.unsaved
    assert control(opened(user, "export_figure"), "y label").text() == "A_{405}"


def test_a_grid_of_panels_scrolls_and_a_click_selects_a_row(user, qtbot):
    def chart(scene):
        return Figure(panels=tuple(replace(fit_chart(scene), title=f"P{n}") for n in range(40)))

    workbench = user.start(HOUSES).workbench
    qtbot.addWidget(plot := GridPlot(workbench, "Panels", chart))
    plot.resize(600, 400)
    plot.show()
    user.until(lambda: plot.shown and workbench.idle)
    assert plot.panels.verticalScrollBar().maximum() > 0
    (axes, origin), box = plot.panels._axes(1), plot.panels.figure.panels[1].box
    across = (HOUSES["area"][2] - box.left) / box.width * axes.frame.width()
    up = (HOUSES["price"][2] - box.bottom) / box.height * axes.frame.height()
    point = origin + QPointF(axes.frame.left() + across, axes.frame.bottom() - up).toPoint()
    with qtbot.waitSignal(plot.panel_clicked, check_params_cb=lambda index: index == 1):
        qtbot.mouseClick(plot.panels.viewport(), Qt.MouseButton.LeftButton, pos=point)
    user.until(lambda: workbench.selection)
    assert np.flatnonzero(workbench.selection.rows).tolist() == [2]
