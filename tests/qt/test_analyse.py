"""Analyse, by clicks and keys: formulas, conditions, comparison and validation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit
from pytest import approx
from statsmodels.genmod.families import Poisson
from statsmodels.stats.anova import anova_lm

from linreg_gui.data.read import read
from linreg_gui.qt.analyse.notes import NoteList
from linreg_gui.qt.settings.column_list import DETAILS, TICKED, ColumnList
from linreg_gui.qt.settings.expression_field import completions
from tests.qt.analyst import (
    analyse,
    estimates,
    figures,
    follow,
    formula,
    from_cell,
    from_column,
    items_of,
    table_of,
    tick,
    ticks,
)
from tests.qt.user import CTRL, LEFT, Key


@pytest.fixture
def shops():
    random = np.random.default_rng(4)
    area = random.uniform(20, 200, 90).round(1)
    region = np.tile(["East", "North", "South"], 30)
    slope = pd.Series(region).map({"East": 1.0, "North": 2.0, "South": 2.5}).to_numpy()
    return pd.DataFrame(
        {
            "area": area,
            "region": region,
            "year": np.repeat([2020, 2021, 2022], 30),
            "staff count": np.where(np.arange(90) < 4, np.nan, random.integers(1, 9, 90)),
            "price": (100 + slope * area + random.normal(0, 15, 90)).round(1),
        }
    )


def test_penguins_get_a_slope_for_each_species_and_a_test_of_whether_they_differ(user, reference):
    analyse(user, reference / "files/penguins.csv")
    assert formula(user) == "body_mass_g ~ flipper_length_mm"
    tick(user, "species")
    models = user.tab("models")
    user.press("Keep this model")
    from_column(user, "species", "Interact with", "flipper_length_mm")
    assert formula(user) == "body_mass_g ~ flipper_length_mm * species"

    # From R: F = 5.53198 on 2 and 336, p = 0.0043271.
    test = table_of(user.tab("coefficients").tests.table)["flipper_length_mm:species"]
    assert {"2", "5.53", "0.004"} <= set(test.values())
    user.tab("models")
    compared = {row[0]: row[2] for row in models.table.grid.rows}
    assert compared["… p"].value == approx(0.0043271, abs=1e-7)
    assert compared["… statistic"] == "F(2, 336) = 5.53"

    marks = user.tab("fit").plot.canvas.figure.marks.values()
    lines = [mark for mark in marks if type(mark).__name__ == "Line"]
    known = [(line.x[np.isfinite(line.y)], line.y[np.isfinite(line.y)]) for line in lines]
    birds = (
        pd.read_csv(reference / "files/penguins.csv")
        .dropna(subset="body_mass_g")
        .groupby("species")
    )
    slopes = [np.polyfit(each.flipper_length_mm, each.body_mass_g, 1)[0] for _, each in birds]
    assert [np.polyfit(x, y, 1)[0] for x, y in known] == approx(slopes)
    assert len({line.colour for line in lines}) == 3


def test_ames_gets_a_log_price_model_scored_on_a_held_out_year(user, reference):
    columns = analyse(user, reference / "files/ames.csv").columns
    assert formula(user) == "price ~ Overall.Qual"
    from_column(user, "price", "Log")
    from_column(user, "area", "Log")
    tick(user, "Year.Built")
    from_column(user, "Yr.Sold", "Hold out", "2010")
    assert formula(user) == "log(price) ~ Overall.Qual + log(area) + Year.Built"
    assert user.find("holdout").text() == "Yr.Sold == 2010"
    # From R.
    assert estimates(user)["log(area)"] == approx(0.49059341)
    assert figures(user)["Held-out RMS error"] == "0.2067"
    assert table_of(user.tab("statistics").table)["Held-out rows"]["Value"] == "341"

    user.type(columns.search, "lot FRONT")
    (found,) = (item for item in items_of(columns.list).values() if not item.isHidden())
    assert (found.text(), found.data(DETAILS)) == ("Lot.Frontage", "490 missing  123")


def test_the_answer_is_there_before_any_step(user, shops):
    analyse(user, shops)
    reference = smf.ols("price ~ area", shops).fit()
    assert user.study.state.iteration == 0
    assert list(estimates(user).values()) == approx(list(reference.params))
    assert float(figures(user)["R²"]) == approx(reference.rsquared, abs=1e-4)
    assert not user.window.analyse.findChild(QLineEdit, "alpha")


def test_the_formula_and_the_ticks_stay_in_step(user, shops):
    analyse(user, shops)
    user.type("formula", "log(price)~ area*region")
    user.settle()
    assert ticks(user) == {"area", "region"}
    tick(user, "staff count", "region")
    assert formula(user) == "log(price) ~ area + `staff count`"
    from_column(user, "area", "With its square")
    from_column(user, "year", "As a category")
    from_column(user, "year", "Baseline", "2021")
    reference = smf.ols(
        "np.log(price) ~ area + I(area**2) + Q('staff count') + C(year, Treatment(2021))", shops
    ).fit()
    assert sorted(estimates(user).values()) == approx(sorted(reference.params))
    assert ticks(user) == {"area", "staff count", "year"}
    from_column(user, "area", "Use as the target")
    assert formula(user) == "area ~ `staff count` + C(year)"


def test_a_spline_from_a_columns_menu(user, reference):
    analyse(user, reference / "files/mcycle.csv", y="accel", x="times")
    from_column(user, "times", "Spline", "8 terms")
    assert formula(user) == "accel ~ spline(times, 8)"
    assert estimates(user)["spline(times, 8)[2]"] == approx(-116.827112649)  # from R
    from_column(user, "times", "Spline", "None")
    assert list(estimates(user)) == ["intercept", "times"]


def test_a_standard_deviation_as_weights_has_a_button_for_its_inverse(user):
    data = {"x": [1, 2, 3, 4], "y": [2, 4, 6.1, 12], "sigma": [0.1, 0.1, 0.1, 5]}
    analyse(user, data, x="x", weights="1/y^2")
    user.choose("weights", "sigma")
    user.settle()
    user.press("Weight by 1/sigma^2")
    user.settle()
    assert estimates(user)["x"] == approx(2.05155, abs=1e-5)
    user.type("weights_expression", "1/sigma")
    user.settle()
    assert user.study.settings.weights == "1/sigma"


def test_a_standard_deviation_as_weights_has_a_button_for_chi_squared(user):
    x, y, sigma = np.array([[1, 2, 3, 4], [2, 4, 6.1, 12], [0.1, 0.1, 0.1, 5]])
    analyse(user, {"x": x, "y": y, "sigma": sigma}, x="x", weights="1/y^2")
    user.choose("weights", "sigma")
    user.settle()
    user.press("Use as known σ")
    user.settle()
    _, (chi_squared,), *_ = np.polyfit(x, y, 1, w=1 / sigma, full=True)
    assert user.study.answer.statistics["chi_squared"] == approx(chi_squared)


def test_a_mistake_is_pointed_at_while_the_last_good_fit_stays(user, shops):
    analyse(user, shops)
    field, before = user.find("formula"), estimates(user)
    user.type(field, "price ~ area + regoin")
    user.settle()
    assert field.text()[slice(*field.mistake)] == "regoin"
    assert estimates(user) == before
    user.press("Use region")
    user.settle()
    assert (field.text(), field.mistake) == ("price ~ area + region", None)

    user.type(field, "price ~ (")
    user.settle()
    assert field.mistake
    QTest.keyClick(field, Key.Key_Escape)
    assert (field.text(), field.mistake) == ("price ~ area + region", None)


def test_names_are_completed(user, shops):
    analyse(user, shops)
    field = user.find("formula")
    field.setFocus()
    QTest.keyClick(field, Key.Key_End)
    QTest.keyClicks(field, " + sta")
    QTest.keyClick(field.names.popup(), Key.Key_Tab)
    QTest.keyClicks(field, " + re")
    QTest.keyClick(field.names.popup(), Key.Key_Down)
    QTest.keyClick(field.names.popup(), Key.Key_Return)
    assert field.text() == "price ~ area + `staff count` + region"
    QTest.keyClick(field, Key.Key_Return)
    user.settle()
    assert ticks(user) == {"area", "staff count", "region"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("y ~ lo", (4, ["`lot 1`", "slope", "log(", "log10(", "log2("])),
        ("y ~ `lot ", (4, ["`lot 1`"])),
        ("y ~ `lot 1`", (4, [])),
        ("y ~ slope", (4, [])),
        ("y ~ slope + ", (12, [])),
        ("slope > 1", (8, [])),
        ("kind == 'lo", (8, [])),
    ],
)
def test_completions(typed, expected):
    table = read({"slope": [1, 2], "lot 1": [3, 4], "y": [5, 7]})
    assert completions(typed, table) == expected


def test_conditions_come_from_the_table_or_are_typed(user, shops):
    analyse(user, shops)
    from_cell(user, 1, 1, "Only this value")
    from_cell(user, 4, 0, "Fit only", "From this value on")
    assert user.find("where").text() == f"region == 'North' and area >= {shops.area[4]:g}"
    rows = shops[(shops.region == "North") & (shops.area >= shops.area[4])]
    assert list(estimates(user).values()) == approx(np.polyfit(rows.area, rows.price, 1)[::-1])
    assert any(
        f"{90 - len(rows)} rows" in str(note)
        for note in user.tab("notes").findChild(NoteList).notes
    )
    user.type("where", "(`staff count` > 2 or year in (2020, 2021)) and region == 'North'")
    user.settle()
    from_column(user, "region", "Fit only", "South")
    meets = ((shops["staff count"] > 2) | (shops.year < 2022)) & (shops.region == "South")
    assert list(user.study.problem.design.rows) == list(np.flatnonzero(meets))
    user.type("where", "year > 2020")
    user.settle()
    assert figures(user)["Rows fitted"] == "60"
    from_cell(user, 0, 0, "All values again")
    assert (user.find("where").text(), figures(user)["Rows fitted"]) == ("", "90")


def test_models_are_kept_compared_and_returned_to(user, shops):
    analyse(user, shops)
    panel = user.tab("models")
    user.press("Keep this model")
    tick(user, "region")
    small, large = (
        smf.ols(text, shops).fit() for text in ("price ~ area", "price ~ area + region")
    )
    rows = {row[0]: row[1:] for row in panel.table.grid.rows}
    assert rows["… p"][1].value == approx(anova_lm(small, large)["Pr(>F)"][1], rel=0.01)
    assert np.diff([cell.value for cell in rows["AIC"]]) == approx(large.aic - small.aic, abs=0.01)
    assert rows["region[North]"][0] == ""
    assert rows["region[North]"][1].value == approx(large.params.iloc[1], rel=1e-3)

    user.cell(panel.table, 0, 1)
    user.settle()
    assert formula(user) == "price ~ area"
    assert panel.table.grid.headings[1:] == ["Model 1", "Model 2"]
    user.press("Rename")
    user.type(user.dialog().findChild(QLineEdit), "Plain")
    tick(user, "staff count")
    assert panel.table.grid.headings[1] == "Plain"
    assert "not fitted to the same rows" in panel.remarks.text()
    user.cell(panel.table, 0, 1)
    user.settle()
    user.press("Delete", panel)
    user.settle()
    assert "Plain" not in panel.table.grid.headings
    user.key(Key.Key_Z, CTRL)
    user.settle()
    assert "Plain" in panel.table.grid.headings


def test_the_comparison_is_above_the_coefficients_but_is_copied_below_them(user, shops):
    analyse(user, shops.assign(street=[f"s{row % 30}" for row in range(len(shops))]))
    panel = user.tab("models")
    user.press("Keep this model")
    tick(user, "street")
    shown = [row[0] for row in panel.table.grid.rows]
    assert {"R²", "AIC", "… p"} <= set(shown[: shown.index("intercept")])
    assert panel.table.rowAt(0) == 0
    user.click(panel.table.copy_button)
    copied = [line.split("\t")[0] for line in QApplication.clipboard().text().splitlines()[1:]]
    assert sorted(copied) == sorted(shown)
    assert copied.index("street[s29]") < copied.index("n") < copied.index("R²")


def test_a_formula_that_does_not_fit_has_an_ellipsis_where_it_is_cut(user, shops):
    analyse(user, shops)
    field = user.find("formula")

    def cut_ends():
        field.repaint()  # which scrolls the text to the cursor
        return ["start" if each.left() < field.width() / 2 else "end" for each in field.ellipses()]

    assert cut_ends() == []
    user.type(field, "price ~ " + " + ".join(f"I(area > {limit})" for limit in range(30, 190, 8)))
    user.settle()
    assert cut_ends() == ["start"]
    user.key(Key.Key_Home)
    assert cut_ends() == ["end"]
    user.key(Key.Key_Escape)
    assert len(cut_ends()) == 1


def test_a_share_is_held_out_and_a_click_on_validation_chooses(user, shops):
    toolbar = analyse(user, shops).toolbar
    user.press("hold out")
    follow(user, toolbar.shares, "20% of the rows, at random")
    assert (toolbar.holdout.text(), figures(user)["Rows fitted"]) == ("20%", "72")
    user.type("holdout", "10%")
    user.settle()
    assert figures(user)["Rows fitted"] == "81"

    plot = user.tab("validation").plot
    user.choose("folds", 5)
    user.settle()
    assert any("5-fold" in label for label in figures(user))
    user.tab("validation")
    user.click_plot(plot, 3, np.mean(plot.canvas.box[2:]))
    user.settle()
    assert list(estimates(user)) == ["intercept", "area", "area^2", "area^3"]

    plot = user.tab("ridge").plot
    user.choose(user.tab("ridge").varied, "lasso")
    user.settle()
    x = np.mean(plot.canvas.box[:2])
    user.click_plot(plot, x, np.mean(plot.canvas.box[2:]))
    user.settle()
    assert user.study.settings.lasso == approx(10**x, rel=0.1)
    user.press("Best λ")
    user.settle()
    assert user.study.settings.lasso == "auto"


def test_a_column_colours_the_points(user, shops):
    analyse(user, shops)
    from_column(user, "region", "Colour the points")
    marks = user.tab("fit").plot.canvas.figure.marks
    groups = [mark.rows for name, mark in marks.items() if name.startswith("rows")]
    assert [set(shops.region[rows]) for rows in groups] == [{"East"}, {"North"}, {"South"}]


def test_a_notes_fix_is_one_click(user):
    random = np.random.default_rng(1)
    x = random.normal(size=200)
    data = {"x": x, "y": random.negative_binomial(1, 1 / (1 + np.exp(2 + x / 2)))}
    analyse(user, data, model="poisson")
    panel = user.tab("coefficients")
    user.press("quasi-Poisson", user.window.notices.diagnosis)
    user.settle()
    reference = smf.glm("y ~ x", pd.DataFrame(data), family=Poisson()).fit(scale="X2")
    assert float(table_of(panel.table)["x"]["Quasi std. error"]) == approx(
        reference.bse["x"], rel=1e-3
    )
    assert not any(note.fixes for note in panel.notes.notes)


def test_a_note_on_reading_has_a_button_that_reads_again(user, tmp_path):
    path = tmp_path / "regions.csv"
    path.write_text("region,x,y\nEU,0,1\nNA,1,3\nAPAC,2,2\nEU,3,5\nNA,4,4\nAPAC,5,7\n")
    analyse(user, path, x=["x", "region"])
    assert figures(user)["Rows fitted"] == "4"
    notes = user.tab("notes").findChild(NoteList)
    user.press("NA", notes)
    user.settle()
    assert figures(user)["Rows fitted"] == "6"


def test_separated_classes_show_no_estimates_until_a_penalty_gives_some(user):
    analyse(user, {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]}, model="logistic")
    assert user.tab("coefficients").table.grid.rows == [["intercept", "none"], ["x", "none"]]
    banner = user.window.notices.diagnosis
    said = [each.text() for each in user.window.findChildren(QLabel) if each.isVisible()]
    assert sum(text[:40] == banner.message.text()[:40] for text in said) == 1
    user.click(banner.buttons[0])
    user.settle()
    assert estimates(user)["x"] > 0


def test_a_sharp_estimate_gets_the_digits_that_its_interval_needs(user):
    x = np.arange(20.0)
    analyse(user, {"x": x, "y": 1000 + 2 * x + np.random.default_rng(0).normal(0, 1e-3, 20)})
    for row in table_of(user.tab("coefficients").table).values():
        assert float(row["95% low"]) < float(row["Estimate"]) < float(row["95% high"])


def test_a_table_is_copied_with_its_digits_and_its_names_stay_text(user, shops):
    analyse(user, {"=area": shops.area, "y": shops.price})
    table = user.tab("coefficients").table
    table.setFocus()
    user.key(Key.Key_C, CTRL)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert lines[2][0] == "'=area"
    assert float(lines[2][1]) == approx(np.polyfit(shops.area, shops.price, 1)[0], rel=1e-10)
    assert "<table" in QApplication.clipboard().mimeData().html()
    QApplication.clipboard().clear()
    QTest.mouseClick(user.tab("coefficients").sections["Coefficients"].table.copy_button, LEFT)
    assert QApplication.clipboard().text().splitlines() == ["\t".join(line) for line in lines]


def test_a_double_click_uses_a_column_alone_but_not_on_its_tick(user, shops):
    columns = analyse(user, shops, formula="log(price) ~ area * region").columns.list
    middle = columns.visualItemRect(items_of(columns)["year"]).center()
    for place, expected in [(QPoint(10, middle.y()), {"area", "region"}), (middle, set())]:
        QTest.mouseClick(columns.viewport(), LEFT, pos=place)
        QTest.mouseDClick(columns.viewport(), LEFT, pos=place)
        user.settle()
        assert ticks(user) - {"year"} == expected
    assert formula(user) == "log(price) ~ year"


def test_a_model_of_categories_has_a_baseline_class_and_no_degree(user):
    data = {"group": list("aaaaaaabbb"), "kind": list("pqqrrrrpqr")}
    analyse(user, data, model="softmax", y="kind", x=["group"])
    assert not user.reach("degree").isVisible()
    from_column(user, "kind", "Baseline", "q")
    rows = user.tab("coefficients").table.grid.rows
    intercepts = {row[0]: row[2].value for row in rows if row[1] == "intercept"}
    assert intercepts == approx({"p": np.log(1 / 2), "r": np.log(4 / 2)})


def test_columns_are_as_wide_as_what_they_hold_now(user, shops):
    shops["state"] = ["on"] * 45 + ["switched off for good"] * 45
    analyse(user, shops, formula="price ~ area * state")
    table = user.tab("data").table
    assert table.columnWidth(5) > table.fontMetrics().horizontalAdvance("switched off for good")
    table = user.tab("coefficients").table
    wide = table.columnWidth(0)
    tick(user, "state")
    assert table.columnWidth(0) < min(wide, 2 * table.fontMetrics().horizontalAdvance("intercept"))


def test_a_curve_is_tested_against_a_smaller_one(user, shops):
    analyse(user, shops, model="curve", formula="price ~ a*area^b")
    panel = user.tab("coefficients")
    user.type("against", "price ~ a*area")
    user.settle()
    assert "on 1 and 88 degrees of freedom" in panel.comparison.remark.text()


def test_a_list_of_thousands_of_columns_fills_in_and_follows_changes(qtbot):
    names = [f"x{number}" for number in range(1500)]
    qtbot.addWidget(columns := ColumnList())
    columns.show_columns(names, names[::2])
    columns.search("x149")
    columns.show_columns(names, names[1::2])
    columns.describe(dict.fromkeys(names, ("number", 2)))
    items = [*items_of(columns).values()]
    qtbot.waitUntil(lambda: all("2 missing" in item.toolTip() for item in items))
    assert [item.text() for item in items if item.checkState() == TICKED] == names[1::2]
    assert [item.text() for item in items if not item.isHidden()] == ["x149", *names[1490:]]
