"""Peak areas and widths, and the way from a formula to a curve."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize

from linreg_gui import fit
from linreg_gui.core.errors import InputError
from tests.curve.test_curves import column, curve

FWHM = (8 * np.log(2)) ** 0.5


def derived(result, key="estimate"):
    return {row["term"]: row[key] for row in result.to_dict().get("derived", [])}


def test_a_spectrum_with_known_sigma_gives_chi_squared_and_areas(reference):
    path = reference / "cases" / "spectrum.csv"
    result = curve(path, curve="gaussian-peaks", peaks=2, y="counts", x="E", sigma="sigma")
    for key, wanted in [("estimate", [403.206, 520.208]), ("std_error", [7.612, 0.335])]:
        assert [column(result, key)[n] for n in ("height1", "centre1")] == approx(wanted, abs=1e-3)
    assert result.statistics["reduced_chi_squared"] == approx(138.625 / 142, rel=1e-5)

    def by_area(x, c, b, *peaks):
        area, centre, fwhm = np.reshape(peaks, (2, 3)).T[:, :, None]
        z, scale = (x - centre) * FWHM / fwhm, area * FWHM / fwhm / (2 * np.pi) ** 0.5
        return c + b * x + (scale * np.exp(-(z**2) / 2)).sum(axis=0)

    x, y, sigma = np.loadtxt(path, delimiter=",", skiprows=1).T
    start = 0, 0.1, 1e4, 520, 30, 1e4, 560, 40
    best, covariance = optimize.curve_fit(by_area, x, y, start, sigma, True, xtol=1e-13, ftol=1e-13)
    assert list(derived(result)) == ["area1", "fwhm1", "area2", "fwhm2"]
    assert list(derived(result).values()) == approx(best[[2, 4, 5, 7]])
    errors = covariance.diagonal()[[2, 4, 5, 7]] ** 0.5
    assert list(derived(result, "std_error").values()) == approx(errors, rel=1e-4)


@pytest.mark.parametrize(
    ("equation", "shape", "area", "fwhm"),
    [
        ("a*exp(-k*(x - m)^2)", lambda z: np.exp(-(z**2) / 2), (2 * np.pi) ** 0.5, FWHM),
        ("a/(g + (m - x)^2)", lambda z: 1 / (1 + z**2), np.pi, 2),
        ("c - a/(1 + ((x - m)/g)^2)", lambda z: -1 / (1 + z**2), -np.pi, 2),
    ],
)
def test_a_typed_peak_has_its_area_and_width_however_it_is_spelt(equation, shape, area, fwhm):
    x = np.linspace(0, 10, 60)
    result = curve({"x": x, "y": 3 * shape((x - 4) / 0.7)}, f"y ~ {equation}")
    assert derived(result) == approx({"area": 3 * 0.7 * area, "fwhm": 0.7 * fwhm})


def test_a_sigmoid_is_no_peak_and_a_peak_of_free_shape_has_no_area():
    x = np.linspace(0, 10, 60)
    assert not derived(curve({"x": x, "y": 1 / (1 + np.exp(5 - x))}, curve="logistic-growth"))
    y = (1 + (x - 4) ** 2) ** -1.5
    result = curve({"x": x, "y": y}, "y ~ a/(1 + ((x - m)/w)^2)^p")
    assert result.raw == approx([1, 4, 1, 1.5]) and not derived(result)


@pytest.mark.parametrize("formula", ["y ~ a*exp(-k*x)", "y ~ V*x/(K + x)", "y ~ a + b*x"])
def test_an_equation_under_the_linear_model_offers_the_curve_model(formula):
    data = {"x": [1, 2, 3, 4], "y": [1, 1.5, 1.8, 1.9]}
    with pytest.raises(InputError, match="fit it as a curve") as caught:
        fit(data, formula=formula)
    assert fit(data, **caught.value.fixes[0].changes).converged


@pytest.mark.parametrize("formula", ["y ~ dose + age", "y ~ log(dsoe)", "y ~ dose + log(age)"])
def test_a_missing_column_is_not_taken_for_a_parameter(formula):
    with pytest.raises(InputError) as caught:
        fit({"dose": [1, 2, 3, 4], "y": [1, 1.5, 1.8, 1.9]}, formula=formula)
    assert "curve" not in str(caught.value)
