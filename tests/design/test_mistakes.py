"""Natural mistakes that would give a plausible wrong answer, and weights that are expressions."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from linreg_gui.data.read import read
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import finish
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.saved.file import save_study
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import Study
from tests.samples import column

X, Y, SIGMA = [1, 2, 3, 4], [2, 4, 6.1, 12], np.array([0.1, 0.1, 0.1, 5])
LOG_DOSES = np.array([-9, -8, -7.5, -7, -6.5, -6, -5.5, -5, -4])
RESPONSES = [99, 97, 91, 76, 50, 25, 9, 3, 1]


def estimates(result):
    return dict(zip(column(result, "term"), column(result, "estimate"), strict=True))


def fixes_for(data, **options):
    with pytest.raises(InputError) as caught:
        fit(data, **options)
    return [options | dict(fix.changes) for fix in caught.value.fixes]


@pytest.mark.parametrize(
    ("name", "power"),
    [
        *((name, 1) for name in ("sigma", "SD", "s", "y_err", "Std. Error (mV)", "stdDev", "σ")),
        *((name, 2) for name in ("variance", "var_y", "vi", "sigma^2", "sd2")),
    ],
)
def test_an_uncertainty_as_weights_offers_its_inverse(name, power):
    data = {"x": X, "y": Y, name: SIGMA**power}
    inverse, *known, insisted = fixes_for(data, weights=name)
    assert [each["sigma"] for each in known] == ([name] if power == 1 else [])
    assert estimates(fit(data, **inverse))["x"] == approx(2.05155, abs=1e-5)
    as_given = np.polyfit(X, Y, 1, w=SIGMA ** (power / 2))[0]
    assert estimates(fit(data, **insisted))["x"] == approx(as_given)


@pytest.mark.parametrize("name", ["w", "inv_var", "1/sigma^2", "sigma^-2", "var1", "seed", "cases"])
def test_other_names_are_weights(name):
    assert fit({"x": X, "y": Y, name: SIGMA**-2}, weights=name).status == "converged"


def test_a_saved_study_with_a_mistake_opens_and_can_be_steered(tmp_path):
    table = read({"x": X, "y": Y, "sigma": SIGMA, "sd": SIGMA})
    save_study(finish(Study.begin(table, Settings(x="x", weights="sigma"))), tmp_path / "a.linreg")
    study = steer(open_source(tmp_path / "a.linreg", {}), {"level": 0.9})
    assert study.answer.raw[1] == approx(3.693, abs=1e-3)
    assert "1/sigma^2" in str(study.answer.remarks[0])
    with pytest.raises(InputError, match="named like"):
        steer(study, {"weights": "sd"})


def test_weights_are_any_expression():
    data = {"conc": X, "area": Y}
    for weights, values in [("1/y^2", np.array(Y) ** -2), ("1/sqrt(conc)", np.array(X) ** -0.5)]:
        slope, intercept = np.polyfit(X, Y, 1, w=values**0.5)
        assert estimates(fit(data, weights=weights)) == approx(
            {"intercept": intercept, "conc": slope}
        )
    with pytest.raises(InputError, match="no column “cnc”") as caught:
        fit(data, weights="1/cnc")
    assert caught.value.fixes[0].changes == {"weights": "1/conc"}
    with pytest.raises(InputError, match="is -1 on line"):
        fit(data, weights="conc - 2")


def test_a_new_row_is_weighted_by_its_predicted_y():
    new = fit({"x": X, "y": Y}, weights="1/y^2").predict({"x": [2.5]})
    by_column = fit({"x": X, "y": Y, "w": np.array(Y) ** -2}, weights="w")
    expected = by_column.predict({"x": [2.5], "w": new["value"] ** -2})
    assert new["pi_high"] == approx(expected["pi_high"])


@pytest.mark.parametrize(("name", "shift"), [("c", 0), ("c", 7), ("log_dose", 9)])
def test_log_doses_offer_their_own_curve(name, shift):
    data = {name: LOG_DOSES + shift, "y": RESPONSES}
    found = estimates(fit(data, **fixes_for(data, model="curve", curve="4pl")[0]))
    assert found["hill"] == approx(1.0046, abs=1e-4)
    assert found["log_ec50"] == approx(-6.494 + shift, abs=1e-3)
    assert found["baseline"] > found["plateau"]


def test_other_dose_curves_and_the_reverse_mistake():
    data = {"c": LOG_DOSES, "y": 80 / (1 + 10 ** (-6 - LOG_DOSES))}
    for curve in ("hill", "michaelis-menten"):
        offered, insisted = fixes_for(data, model="curve", curve=curve)
        assert estimates(fit(data, **offered))["log_ec50"] == approx(-6)
    assert list(estimates(fit(data, **insisted))) == ["Vmax", "Km"]
    data["c"] = 10.0**LOG_DOSES
    offered, _ = fixes_for(data, model="curve", curve="4pl-log")
    assert estimates(fit(data, **offered))["ec50"] == approx(1e-6)
    data["c"][0] = -1
    assert fit(data, model="curve", curve="4pl", where="c > 0").status == "converged"


@pytest.mark.parametrize("target", ["1/y", "-2/y", "y^-1", "y^2", "y^3", "1/(y - 1)"])
def test_a_negative_target_is_transformed_back(target):
    y = -np.array([1.0, 2, 4, 5])
    x = eval(target.replace("^", "**"))
    result = fit({"x": x, "y": y}, formula=f"{target} ~ x")
    assert result.predict({"x": x})["value"] == approx(y)


def test_a_typed_curve_has_no_baseline_note(reference):
    formula = "rate ~ (Vm + extra*(state == 'treated'))*conc/(K + conc)"
    result = fit(reference / "files/puromycin.csv", model="curve", formula=formula)
    assert "baseline" not in str(result)


@pytest.mark.parametrize("name", ["uneven-sine", "oscillation"])
def test_the_gallery_opens_where_its_first_curve_has_no_best_fit(reference, name):
    study = open_source(reference / f"cases/{name}.csv", {}, watch=True)
    study = steer(study, {"model": "curve"})
    assert study.settings.curve and not study.problem.no_optimum
    assert steer(study, {"curve": "exponential-decay"}).settings.curve == "exponential-decay"
