"""A curve for each group, and the parameter table, by clicks alone."""

import threading

from pytest import approx

from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.qt.analyse.coefficients import CoefficientsPanel
from tests.charts.scenes import legend
from tests.curve.test_groups import FOUR_PL, plate
from tests.qt.analyst import act, analyse, estimates, table_of
from tests.qt.preparer import confirm, open_step
from tests.qt.user import CTRL, Key


def section(user, name):
    return table_of(user.tab("coefficients").sections[name].table)


def test_triplicates_give_two_ec50s_their_comparison_and_error_bars(user, reference):
    user.start(reference / "cases" / "triplicates.xlsx")
    user.switch("data")
    confirm(user, open_step(user, "stack"))
    user.switch("analyse")
    act(user, (user.choose, "model", "curve"), (user.choose, "curve", "4pl"))
    act(user, (user.tick, "group"), (user.choose, "view_error_bars", "sd"))
    groups = section(user, "Groups")
    assert [groups[drug]["ec50"] for drug in ("Drug A", "Drug B")] == ["32.83", "254.32"]
    assert section(user, "Group tests")["ec50"]["p"].value < 1e-20
    row = section(user, "Coefficients")["ec50[Drug A]"]
    assert float(row["95% high"]) - 32.83 > 1.1 * (32.83 - float(row["95% low"]))
    figure = user.tab("fit").plot.canvas.figure
    assert {"now 0", "now 1", "error bars 0", "error bars 1"} <= figure.marks.keys()
    assert "mean ± SD (n = 3)" in legend(figure)


def test_the_ec50s_and_their_intervals_need_no_scrolling(user, reference):
    user.start(reference / "cases" / "triplicates.xlsx").resize(1366, 768)
    user.switch("data")
    confirm(user, open_step(user, "stack"))
    user.switch("analyse")
    act(user, (user.choose, "model", "curve"), (user.choose, "curve", "4pl"), (user.tick, "group"))
    table = user.tab("coefficients").table
    in_view = table.viewport().visibleRegion().boundingRect()
    for name in ("ec50[Drug A]", "ec50[Drug B]"):
        row, column = list(table_of(table)).index(name), table.grid.headings.index("95% high")
        assert in_view.contains(table.visualRect(table.grid.index(row, column)))


def test_many_groups_leave_the_constraints_in_reach(user):
    analyse(user, plate(40)[0], **FOUR_PL)
    panel = user.tab("coefficients")
    assert panel.table.grid.length == 160 and panel.parameters.y() < 2 * panel.height()


def test_puromycin_with_k_shared(user, reference):
    analyse(user, reference / "files" / "puromycin.csv", y="rate", x="conc")
    act(user, (user.choose, "model", "curve"), (user.choose, "curve", "michaelis-menten"))
    assert not user.find("share_Km").isVisible()
    act(user, (user.tick, "state"))
    assert float(section(user, "Group tests")["Km"]["p"]) == approx(0.2056, abs=1e-3)
    assert user.find("derive_parameters").placeholderText() == "ratio = Km[untreated] / Km[treated]"
    act(user, (user.click, user.find("share_Km")))
    expected = {"Vmax[treated]": 208.63007, "Vmax[untreated]": 166.60410, "Km": 0.057971833}
    assert estimates(user) == approx(expected, rel=1e-6)
    act(user, (user.tick, "state"))
    assert list(estimates(user)) == ["Vmax", "Km"] and not user.study.settings.share


def test_the_parameter_table_holds_bounds_and_derives(user):
    analyse(user, plate(2)[0], **FOUR_PL)
    act(user, (user.type, "start_hill", "1"))
    act(user, (user.click, user.find("hold_hill")), (user.type, "low_plateau", "20"))
    found = estimates(user)
    assert found["hill"] == 1 and found["plateau[w000]"] == found["plateau[w001]"] == 20
    act(user, (user.type, "derive_parameters", "ec90 = ec50*9^(1/hill)"))
    derived = section(user, "Derived quantities")
    assert derived["ec90[w001]"]["Estimate"].value == approx(9 * found["ec50[w001]"], rel=1e-3)


def test_a_study_opened_after_another_shows_and_keeps_its_derived_quantities(user, tmp_path):
    analyse(user, plate(2)[0], **FOUR_PL)
    act(user, (user.type, "derive_parameters", "double = 2*ec50"))
    user.key(Key.Key_S, CTRL)
    saved = user.name_file(tmp_path / "plate.linreg")
    user.key(Key.Key_O, CTRL)
    user.name_file(saved)
    field = user.find("derive_parameters")
    assert field.text() == "double = 2*ec50"
    user.bot.keyClick(field, Key.Key_Return)
    user.settle()
    assert dict(user.study.settings.derive) == {"double": "2*ec50"}


def test_a_profile_interval_that_disagrees_with_its_p_value_is_explained(user, reference):
    user.start(reference / "cases" / "triplicates.xlsx")
    user.switch("data")
    confirm(user, open_step(user, "stack"))
    user.switch("analyse")
    act(user, (user.choose, "model", "curve"), (user.choose, "curve", "4pl"), (user.tick, "group"))
    row = section(user, "Coefficients")["plateau[Drug B]"]
    assert row["95% low"].value < 0 and row["p"].value < 0.05
    remark = user.tab("coefficients").sections["Coefficients"].remark
    assert "Wald test" in remark.text()
    act(user, (user.choose, "intervals", "wald"))
    assert not remark.text()


def test_a_plate_is_drawn_as_panels_and_stepped(user):
    data, _ = plate(13)
    user.start(data, solver="levenberg-marquardt", **FOUR_PL)
    panels = user.tab("fit").grid.panels
    assert [each.title for each in panels.figure.panels] == sorted(set(data["well"]))
    assert panels.figure.panels[3].marks["rows"].y == approx(data["y"][48:64])
    act(user, (user.choose, "parameter_group", "w003"), (user.type, "value_baseline", "60"))
    assert panels.figure.panels[3].marks["now"].y[0] == approx(60)
    user.tool("play")
    user.until(lambda: user.study.state.status == "converged")
    user.settle()
    assert panels.figure.panels[3].marks["now"].y[0] == approx(data["y"][48:50].mean(), abs=4)


def test_the_estimates_are_shown_before_their_profiles(user, monkeypatch):
    release, profile = threading.Event(), CurveProblem.profile_ends
    monkeypatch.setattr(
        CurveProblem, "profile_ends", lambda *given: release.wait(30) and profile(*given)
    )
    user.start(plate(2)[0], **FOUR_PL)
    user.press("Analyse", user.window.workspace.switch)
    user.until(lambda: user.window.workspace.findChild(CoefficientsPanel))
    table = user.window.workspace.findChild(CoefficientsPanel).table
    user.until(lambda: table.grid.rows)
    draft = table_of(table)["ec50[w000]"]
    release.set()
    assert draft["95% low"] == "…"
    user.settle()
    assert float(table_of(table)["ec50[w000]"]["95% low"]) < float(draft["Estimate"])
