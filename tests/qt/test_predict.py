"""Predictions, classes, curves and x from y in Analyse."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from PySide6.QtWidgets import QApplication
from pytest import approx
from scipy.optimize import curve_fit

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.qt.widgets.table_view import DISPLAY, EDIT
from linreg_gui.study.results.typed_unknowns import unknowns_in
from tests.qt.analyst import analyse, estimates, formula, table_of
from tests.qt.user import CTRL, Key
from tests.samples import HOUSES, sample


def predicted(panel, row, role=DISPLAY):
    model = panel.model
    return {text: model.data(model.index(row, i), role) for i, text in enumerate(model.headings)}


def test_typed_rows_are_predicted_and_survive_a_reload_and_a_save(user, houses_csv, tmp_path):
    user.start(houses_csv)
    panel = user.tab("predict")
    assert panel.model.headings[0] == "Prediction"
    user.edit(panel.table, 1, area := panel.model.headings.index("area"), "4000")
    row = predicted(panel, 1)
    line = np.polyfit(HOUSES["area"], HOUSES["price"], 1)
    assert float(row["Prediction"]) == approx(np.polyval(line, 4000), rel=1e-4)
    assert row["Range"] == "extrapolated"
    QApplication.clipboard().setText("1500\n\n2000\n")
    user.cell(panel.table, 2, area)
    user.key(Key.Key_V, CTRL)
    user.settle()
    assert [predicted(panel, i)["Range"] for i in (2, 3)] == ["inside", "no prediction"]

    typed = ["2104", "4000", "1500", "", "2000"]
    user.key(Key.Key_F5)
    user.settle()
    user.press("Clear")
    user.settle()
    assert panel.model.rowCount() == 2
    user.key(Key.Key_Z, CTRL)
    user.settle()
    user.key(Key.Key_S, CTRL)
    user.start(user.name_file(tmp_path / "typed.linreg"))
    panel = user.tab("predict")
    assert [predicted(panel, i)["area"] for i in range(5)] == typed


def test_a_file_of_rows_is_predicted_scored_and_saved(user, tmp_path):
    user.start(HOUSES)
    panel = user.tab("predict")
    (tmp_path / "new.csv").write_text("area,price\n2104,377.2\n2104,371.2\n")
    user.press("Open rows")
    user.name_file(tmp_path / "new.csv")
    assert "2 new rows with a known price, the RMS error is 3." in panel.remarks.text()
    user.press("Save…")
    assert list(pd.read_csv(user.name_file(tmp_path / "out.csv")).value) == approx([374.2] * 2)


def test_a_file_of_rows_is_kept_in_the_study_and_suits_a_later_model(user, tmp_path):
    data = {**HOUSES, "zone": ["1", "2", "1", "2", "2b"]}
    user.start(data, y="price", x=["area"])
    user.tab("predict")
    (path := tmp_path / "new.csv").write_text("area,zone\n2104,1\n1500,2\n")
    user.press("Open rows")
    user.name_file(path)
    assert user.window.isWindowModified()
    user.key(Key.Key_S, CTRL)
    saved = user.name_file(tmp_path / "rows.linreg")
    path.unlink()
    user.start(saved)
    panel = user.tab("predict")
    user.tick("zone")
    user.settle()
    expected = (
        smf.ols("price ~ area + zone", pd.DataFrame(data))
        .fit()
        .predict(pd.DataFrame({"area": [2104, 1500], "zone": ["1", "2"]}))
    )
    assert [float(predicted(panel, i, EDIT)["Prediction"]) for i in (0, 1)] == approx(
        list(expected), 1e-4
    )
    user.press("Clear")
    user.settle()
    assert user.study.to_predict.table is None


def test_a_new_row_has_a_prediction_interval_only_once_it_has_a_weight(user):
    data = {**HOUSES, "w": [100, 200, 100, 300, 200]}
    user.start(data, y="price", x=["area"], weights="w")
    panel = user.tab("predict")
    assert "PI low" not in predicted(panel, 0)
    assert "weight" in panel.remarks.text()
    user.type("new_weight", "200")
    user.settle()
    fit = smf.wls("price ~ area", pd.DataFrame(data), weights=data["w"]).fit()
    expected = fit.get_prediction(pd.DataFrame({"area": [2104]}), weights=[200]).conf_int(obs=True)[
        0
    ]
    row = predicted(panel, 0)
    assert [float(row["PI low"]), float(row["PI high"])] == approx(expected, rel=1e-4)


def test_the_confusion_matrix_is_of_the_answer_at_the_threshold(user):
    data = pd.DataFrame(sample("logistic"))
    analyse(user, data, x=["a", "b"], model="logistic")
    panel = user.tab("checks")
    user.type("threshold", "0.9")
    user.settle()
    called = smf.logit("y ~ a + b", data).fit(disp=0).predict() >= 0.9
    expected = pd.crosstab(data.y, called).astype(str).to_numpy().tolist()
    assert [row[1:] for row in panel.confusion.table.grid.rows] == expected
    assert (
        table_of(panel.rates.table)["Sensitivity"]["Correct"] == f"{called[data.y == 1].mean():.1%}"
    )
    before = estimates(user)
    user.choose("positive", "0")
    user.settle()
    assert estimates(user) == approx({name: -value for name, value in before.items()})


def test_a_target_of_three_classes_gets_a_confusion_matrix_and_predicted_classes(user):
    random = np.random.default_rng(2)
    code = np.arange(150) % 3
    data = {"kind": np.array(["a", "b", "c"])[code], "x": code + random.normal(size=150)}
    analyse(user, {**data, "y": data["x"] + random.normal(size=150)})
    user.choose("y", "kind")
    user.settle()
    fit = sm.MNLogit(code, sm.add_constant(data["x"])).fit(disp=0)
    panel = user.tab("checks")
    counts = [[float(cell) for cell in row[1:]] for row in panel.confusion.table.grid.rows]
    assert counts == fit.pred_table().tolist()
    assert not panel.slider.isVisible() and not user.window.analyse.pane_with("roc")
    panel = user.tab("predict")
    user.edit(panel.table, 0, panel.model.headings.index("x"), "3")
    row = predicted(panel, 0)
    assert "c" in row.values()
    assert [float(row[f"P({k})"]) for k in "abc"] == approx(fit.predict([[1, 3]])[0], rel=1e-3)


def test_a_curve_comes_from_the_gallery_and_its_equation_can_be_edited(user):
    conc = np.repeat([0.1, 0.2, 0.5, 1, 2, 5], 2)
    rate = 200 * conc / (0.6 + conc) + np.random.default_rng(3).normal(0, 3, 12)
    gallery = analyse(user, {"conc": conc, "rate": rate}).columns.gallery
    assert not gallery.isVisible()
    user.choose("model", "curve")
    user.settle()
    assert not any(gallery.itemIcon(index).isNull() for index in range(gallery.count()))
    user.choose(gallery, "michaelis-menten")
    user.settle()
    best = curve_fit(lambda x, top, half: top * x / (half + x), conc, rate, (200, 0.6))[0]
    assert list(estimates(user).values()) == approx(best, rel=1e-5)
    user.type("formula", formula(user) + " + floor")
    user.settle()
    best = curve_fit(lambda x, a, b, c: a * x / (b + x) + c, conc, rate, (200, 0.6, 0))[0]
    assert list(estimates(user).values()) == approx(best, rel=1e-3)
    assert gallery.currentText() == "Typed equation"


def test_x_from_y_takes_several_unknowns_and_several_readings(user):
    x = np.repeat([0.0, 10, 20, 30, 40], 3)
    y = 3 + 2 * x + np.random.default_rng(5).normal(0, 1, 15)
    workspace = analyse(user, {"x": x, "z": np.arange(15.0) % 4, "y": y}, x=["x"])
    panel = user.tab("inverse")
    user.type("measured", "15 90 (40 42 44)")
    user.settle()
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    (start, slope), sd = fit.params, fit.scale**0.5
    rows = table_of(panel.grid.table).values()
    for row, level, readings in zip(rows, (15, 90, 42), (1, 1, 3), strict=True):
        far = (level - y.mean()) ** 2 / slope**2 / ((x - x.mean()) ** 2).sum()
        assert row["x"].value == approx((level - start) / slope, rel=1e-4)
        error = sd / slope * (1 / readings + 1 / 15 + far) ** 0.5
        assert row["Std. error"].value == approx(error, rel=1e-4)
    assert f"Limit of detection: {3.3 * sd / slope:.4g}" in panel.grid.remark.text()
    user.tick("z")
    user.settle()
    assert not workspace.pane_with("inverse")


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("15 90", ".", [[15], [90]]),
        ("15, 90; -1e2\n4.5", ".", [[15], [90], [-100], [4.5]]),
        ("(1, 2) [3 4]5 ()", ".", [[1, 2], [3, 4], [5]]),
        ("15,5 90,25; 3", ",", [[15.5], [90.25], [3]]),
        ("15,90", ".", "could be one number or several"),
        ("(15 90", ".", "has no matching bracket"),
        ("15 high", ".", "needs a number"),
        ("15 NA", ".", "not a measured value"),
        ("1 " * 501, ".", "Up to 500"),
    ],
)
def test_measured_values_as_people_type_them(text, decimal, expected, tmp_path):
    path = tmp_path / "standards.csv"
    path.write_text("x;y\n1;2\n2;3\n3;5\n")
    given = text, fit(path, decimal=decimal).problem.design
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            unknowns_in(*given)
    else:
        assert list(map(list, unknowns_in(*given))) == expected


@pytest.mark.parametrize("onward", [Key.Key_Tab, Key.Key_Return])
def test_many_inputs_are_listed_downwards_and_typed_with_tab_or_enter(user, onward):
    names = ["first_predictor", "second_predictor", "third_predictor"]
    x = np.random.default_rng(0).normal(size=(3, 20))
    analyse(
        user, dict(zip(names, x, strict=True)) | {"y": [1, 10, 100] @ x + x[0] ** 2}, y="y", x=names
    )
    panel = user.tab("predict")
    assert panel.model.headings == ["Row 1", "Row 2"]
    assert not panel.table.horizontalScrollBar().maximum()
    assert "blue cells" in user.window.notices.hint.text()
    user.cell(panel.table, 5, 1)
    for key in (Key.Key_F2, "3", onward, "2", onward, "1", Key.Key_Return):
        user.key(key)
        user.settle()
    assert user.study.to_predict.rows[1] == dict(zip(names, "321", strict=True))
    expected = user.study.answer.raw @ [1, 3, 2, 1]
    assert float(panel.model.index(0, 1).data(EDIT)) == approx(expected)
