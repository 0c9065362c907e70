"""The pages of Analyse by clicks alone: warnings and their fixes, common rows, and layout."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel, QLineEdit
from pytest import approx

from linreg_gui.qt.analyse.sections import WholeTable
from linreg_gui.qt.threads.async_view import AsyncView
from tests.qt.analyst import analyse, estimates, formula, table_of, tick, ticks
from tests.qt.user import CTRL, Key
from tests.samples import sample


def choose_columns(user, y, *x):
    user.choose("y", y)
    user.settle()
    tick(user, *(name for name in x if name not in ticks(user)))
    tick(user, *(ticks(user) - set(x)))


def test_lake_huron_from_the_warning_to_newey_west_errors(user, reference):
    analyse(user, path := reference / "files/lakehuron.csv")
    choose_columns(user, "value", "time")
    panel = user.tab("coefficients")
    assert "Durbin–Watson 0.44" in str(panel.notes.notes[0])
    user.press("Use Newey–West errors", panel)
    user.settle()
    options = {"maxlags": 3, "use_correction": True}
    theirs = smf.ols("value ~ time", pd.read_csv(path)).fit(cov_type="HAC", cov_kwds=options)
    error = table_of(panel.table)["time"]["Newey–West std. error"]
    assert error.value == approx(theirs.bse["time"], rel=1e-3)
    row = table_of(user.tab("checks").tests.table)["Independence (Durbin–Watson)"]
    assert (row["Statistic"], row["Finding"]) == ("0.439", "allowed for")


def test_wagepan_with_clustered_errors(user, reference):
    analyse(user, reference / "files/wagepan.csv")
    choose_columns(user, "lwage", "educ", "exper", "union", "married")
    table = user.tab("coefficients").table
    # The errors are from R.
    assert table_of(table)["educ"]["Std. error"].value == approx(0.004497, abs=5e-7)
    user.choose("standard_errors", "cluster")
    user.settle()
    user.choose("cluster", "nr")
    user.settle()
    row = table_of(table)["educ"]
    assert (row["Estimate"], row["Clustered std. error"]) == ("0.1032", "0.0087")
    assert row["Clustered std. error"].value == approx(0.008673, abs=5e-7)


def test_wagepan_from_the_warning_to_clustered_errors(user, reference):
    text = "lwage ~ educ + exper + union + married"
    analyse(user, reference / "files/wagepan.csv", formula=text, robust=True)
    user.press("Cluster by nr", user.tab("checks"))
    user.settle()
    assert user.study.settings.standard_errors == ["cluster"]


def test_poisson_and_negative_binomial_are_compared_by_aic(user, reference):
    text = "Days ~ Eth + Sex + Age + Lrn"
    analyse(user, reference / "files/quine.csv", formula=text, model="poisson")
    panel = user.tab("models")
    user.press("Keep this model")
    user.choose("model", "negative-binomial")
    user.settle()
    assert list(table_of(panel.table)["AIC"].values())[1:] == ["2299.18", "1109.15"]  # from R
    assert not any("AIC" in each.text() for each in panel.findChildren(QLabel))
    checks = user.tab("checks")
    assert "None of the tests applies" in str(checks.problems.notes[0])
    assert not checks.findChild(QCheckBox, "checks").isVisible()


def test_a_curved_relationship_has_a_button_for_a_spline(user):
    x = np.random.default_rng(0).uniform(-2, 2, 200)
    analyse(user, {"x": x, "y": x**2 + np.random.default_rng(1).normal(size=200)}, y="y")
    panel = user.tab("checks")
    user.press("Use a spline in x", panel)
    user.settle()
    assert formula(user) == "y ~ spline(x, 3)"
    assert "no violation" in str(panel.problems.notes[0])
    user.press("Include these tests", panel)
    user.settle()
    assert user.study.answer.to_dict()["checks"][0]["name"] == "breusch_pagan"


@pytest.mark.parametrize("options", [{"y": "y", "x": "dose"}, {"formula": "y ~ log(dose)"}])
def test_a_curved_relationship_with_one_predictor_has_a_button_for_a_curve(user, options):
    dose = np.repeat(np.logspace(-1, 2, 10), 3)
    y = 100 / (1 + (dose / 20) ** 2) + np.random.default_rng(0).normal(size=30)
    analyse(user, {"other": np.arange(30) % 7, "y": y, "dose": dose}, **options)
    user.press("Fit a curve", user.tab("checks"))
    user.settle()
    settings = user.study.settings
    assert (settings.model, settings.curve, settings.y) == ("curve", "4pl", "y")
    assert settings.x == ("dose",)


def test_robust_errors_are_offered_without_a_row_of_leverage_one(user, reference):
    text = "log(price) ~ area + Neighborhood + Overall.Qual"
    analyse(user, reference / "files/ames.csv", formula=text)
    area, panel = estimates(user)["area"], user.tab("checks")
    assert "exclude line 2790" in str(panel.problems.notes[0])
    user.press("Exclude and use robust errors", panel)
    user.settle()
    assert user.study.settings.robust and user.study.settings.exclude == (2790,)
    assert not user.study.inference.covariance.obstacle
    assert estimates(user)["area"] == pytest.approx(area, rel=1e-9)


def test_models_are_refitted_on_common_rows(user):
    data = pd.DataFrame(sample())
    data.loc[:4, "a"], data.loc[3:9, "b"] = np.nan, np.nan
    analyse(user, data, y="y", x=["a"])
    panel = user.tab("models")
    user.press("Keep this model")
    tick(user, "b", "a")
    assert "not comparable" in table_of(panel.table)["AIC"].values()
    user.press("Refit on common rows")
    user.settle()
    expected = [smf.ols(f"y ~ {x}", data.dropna()).fit().aic for x in "ab"]
    assert [v.value for v in list(table_of(panel.table)["AIC"].values())[1:]] == approx(
        expected, abs=1e-3
    )
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert list(table_of(panel.table)["n"].values())[1:] == [str(len(data) - n) for n in (5, 7)]


def test_the_one_standard_error_penalty_is_a_button(user):
    analyse(user, sample(), y="y", x=["a", "b"])
    marks = user.tab("ridge").plot.canvas.figure.marks
    user.press("One-SE λ")
    user.settle()
    assert user.study.settings.ridge == "1se"
    strength = user.study.problem.options.penalties["ridge"]
    assert 10 ** marks["one standard error"].x[0] == approx(strength)
    assert strength > 10 ** marks["suggested"].x[0]


def test_a_row_that_is_not_estimable_says_so(user):
    data = {"g": list("aaaabb"), "h": list("ppqqpp"), "y": [1, 2, 4, 5, 7, 9]}
    analyse(user, data, formula="y ~ g * h")
    panel = user.tab("predict")
    model = panel.model
    user.edit(panel.table, 0, model.headings.index("g"), "b")
    assert panel.answer.figures[0].value == "8.00"
    user.edit(panel.table, 0, model.headings.index("h"), "q")
    assert model.data(model.index(0, 0)) == panel.answer.figures[0].value == "not estimable"


def test_no_table_scrolls_sideways_and_hidden_pages_compute_nothing(user, reference):
    text = "sex ~ flipper_length_mm * species + body_mass_g"
    workspace = analyse(user, reference / "files/penguins.csv", formula=text, model="logistic")
    for name in ("coefficients", "checks"):
        tables = [t for t in user.tab(name).findChildren(WholeTable) if t.isVisible()]
        assert len(tables) >= 3 and not any(t.horizontalScrollBar().maximum() for t in tables)
    user.page("fit")
    tick(user, "body_mass_g")
    views = workspace.findChildren(AsyncView)
    assert all(view.isVisible() == (view.shown.study is user.study) for view in views if view.shown)


@pytest.fixture
def font_with_wide_glyphs(qapp):
    """Qt's least column width follows a font's widest glyph."""
    usual = QApplication.font()
    QApplication.setFont(QFont("DejaVu Math TeX Gyre", 9))
    yield
    QApplication.setFont(usual)


@pytest.fixture
def large_font(qapp):
    usual = QApplication.font()
    QApplication.setFont(QFont(usual.family(), 11))
    yield
    QApplication.setFont(usual)


def test_wide_logistic_tables_do_not_scroll_with_a_large_font(large_font, user, reference):
    text = "sex ~ flipper_length_mm * species + body_mass_g"
    analyse(user, reference / "files/penguins.csv", formula=text, model="logistic")
    panel = user.tab("coefficients")
    assert panel.table.font().pointSize() == 11
    tables = [t for t in panel.findChildren(WholeTable) if t.isVisible()]
    assert tables and not any(t.horizontalScrollBar().maximum() for t in tables)


def test_a_narrow_column_does_not_make_a_table_scroll(font_with_wide_glyphs, user):
    data = pd.DataFrame(sample()).rename(columns={"a": "a_name_that_is_much_too_long_" * 3})
    analyse(user, data, y="y", x=[data.columns[0], "b"])
    for name in ("coefficients", "checks"):
        tables = [t for t in user.tab(name).findChildren(WholeTable) if t.isVisible()]
        assert tables and not any(t.horizontalScrollBar().maximum() for t in tables)


def test_a_click_in_a_small_residual_plot_marks_its_row(user):
    analyse(user, sample(), y="y", x=["a"])
    panels, rows = user.tab("residuals").overview.panels, user.tab("data")
    points, (axes, origin) = panels.figure.panels[0].marks["rows"], panels._axes(0)
    top, frame, box = points.y.argmax(), axes.frame, axes.box
    x = frame.left() + (points.x[top] - box.left) / box.width * frame.width()
    y = frame.top() + (box.top - points.y[top]) / box.height * frame.height()
    user.click(panels.viewport(), origin + QPoint(round(x), round(y)))
    user.settle()
    assert list(np.flatnonzero(rows.model.marked)) == [points.rows[top]]


def test_long_names_and_headings_wrap_rather_than_scroll(user, reference):
    text = "price ~ area + Neighborhood"
    analyse(user, reference / "files/ames.csv", formula=text, newey_west=2)
    table = user.tab("coefficients").table
    assert not table.horizontalScrollBar().maximum()


def test_p_stays_in_view_beside_coefficients_of_very_different_sizes(user, reference):
    text = "I(price / area) ~ Overall.Qual + area + Lot.Area + Neighborhood + Year.Built"
    analyse(user, reference / "files/ames.csv", formula=text)
    table = user.tab("coefficients").table
    assert not table.horizontalScrollBar().maximum()
    assert not table.isColumnHidden(table.grid.headings.index("p"))


def test_one_enter_takes_a_level_from_the_list_of_a_predictions_cell(user):
    analyse(user, {"g": list("aabb"), "y": [1, 2, 7, 9]}, formula="y ~ g")
    panel = user.tab("predict")
    user.cell(panel.table, 0, panel.model.headings.index("g"))
    QTest.keyClick(panel.table, Key.Key_F2)
    editor = next(each for each in panel.table.findChildren(QLineEdit) if each.isVisible())
    QTest.keyClicks(editor, "b")
    QTest.keyClick(editor.completer().popup(), Key.Key_Return)
    user.settle()
    assert panel.answer.figures[0].value == "8.00"


def test_an_assumption_that_passes_its_test_is_not_rejected(user):
    analyse(user, sample(), y="y", x=["a", "b"])
    tables = user.tab("checks").findChildren(WholeTable)
    checks = next(each for each in tables if "Finding" in each.grid.headings)
    passed = [row for row in table_of(checks).values() if row["p"].value >= 0.05]
    assert passed and all(row["Finding"] == "not rejected" for row in passed)
