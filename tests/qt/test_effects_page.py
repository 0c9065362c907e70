"""The Effects page, by clicks and keys. The figures are R's."""

from pytest import approx

from tests.qt.analyst import analyse


def rows_of(section):
    return {row[0]: row[1:] for row in section.table.grid.rows}


def test_which_feeds_differ(user, reference):
    analyse(user, reference / "files/chickwts.csv")
    page = user.tab("effects")
    assert (
        "highest for sunflower (329) and lowest for horsebean (160)" in page.summary.sentence.text()
    )
    assert "8 of 15 pairs differ" in page.summary.sentence.text()
    assert rows_of(page.estimates)["casein"][:2] == ["323.6", "15.8"]
    assert rows_of(page.differences)["casein − meatmeal"][::4] == ["46.7", "0.332"]
    assert "means" not in user.study.answer.to_dict()
    user.click(page.summary.reported)
    user.settle()
    assert len(user.study.answer.to_dict()["differences"]) == 15


def test_the_effect_of_age_on_the_probability_of_working(user, reference):
    analyse(
        user,
        reference / "files/mroz.csv",
        x=["k5", "k618", "age", "lwg", "inc"],
        y="lfp",
        model="logistic",
    )
    for name in ("wc", "hc"):
        user.tick(name)
        user.settle()
    page, panels = user.tab("effects"), user.tab("effect_plots").panels
    age = [panel.x.label for panel in panels.figure.panels].index("age")
    user.click(panels.viewport(), panels.cell(age).center())
    user.settle()
    assert page.summary.sentence.text() == (
        "On average, P(lfp = yes) is 1.31 percentage points lower for each extra unit of age "
        "(95% CI 0.815 to 1.79)."
    )
    assert rows_of(page.effects)["age"][:2] == ["−0.01305", "0.00250"]


def test_slopes_by_group_and_a_typed_derived_quantity(user, reference):
    analyse(user, reference / "files/penguins.csv")
    user.type("formula", "body_mass_g ~ flipper_length_mm * species")
    user.settle()
    assert [row[0] for row in rows_of(user.tab("effects").estimates).values()] == [
        "32.83",
        "34.57",
        "54.62",
    ]
    page = user.tab("derived")
    user.type(page.field, "Gentoo = flipper")
    assert "Did you mean flipper_length_mm?" in page.help.text()
    user.type(page.field, "Gentoo = flipper_length_mm + flipper_length_mm:species[Gentoo]")
    user.settle()
    assert rows_of(page.section)["Gentoo"][:2] == ["54.62", "5.17"]


def test_an_ld50(user):
    doses = {"conc": [1, 2, 4, 8], "dead": [2, 6, 13, 18], "total": [20] * 4}
    analyse(user, doses, formula="dead ~ log(conc)", model="logistic", trials="total")
    page = user.tab("inverse")
    user.type(page.measured, "0.5")
    user.settle()
    assert page.grid.table.grid.rows[0][1].value == approx(2.9387, abs=5e-5)
