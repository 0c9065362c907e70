"""The search on sines with uneven x and on spectra. The files' minima are from scipy."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.models.curve.notes import RivalMinimum
from tests.curve.random_curves import random_spectrum, random_wave
from tests.curve.test_curves import column, curve


def gaussians(count):
    return " + ".join(f"a{n}*exp(-(x - m{n})^2/(2*s{n}^2))" for n in range(1, count + 1))


@pytest.mark.parametrize(
    "way", [{"curve": "sine"}, {"formula": "y ~ c + a*cos(2*pi*(x - s)/period)"}]
)
def test_a_period_under_twice_the_mean_spacing(reference, way):
    result = curve(reference / "cases" / "uneven-sine.csv", **way)
    assert column(result)["period"] == approx(4.2347, abs=5e-5)
    assert result.deviance == approx(790.29, abs=5e-3) and not result.problem.notes


@pytest.mark.parametrize(
    "way", [{"curve": "gaussian-peaks", "peaks": 5}, {"formula": f"y ~ c + b*x + {gaussians(5)}"}]
)
def test_five_peaks_come_in_order(reference, way):
    result = curve(reference / "cases" / "five-peaks.csv", **way)
    assert result.converged and result.deviance == approx(1647.47, abs=5e-3)
    assert (np.diff(result.raw[3::3]) > 0).all() and (result.raw[4::3] > 0).all()


@pytest.mark.parametrize("start", [None, {"m1": 1172, "m2": 1333, "s1": 2, "s2": 2}])
def test_narrow_peaks_on_a_decay(reference, start):
    path = reference / "cases" / "narrow-peaks.csv"
    result = curve(path, f"y ~ B*exp(-x/L) + {gaussians(2)}", start=start)
    assert [column(result)[name] for name in ("m1", "m2")] == approx([1173.02, 1331.98], abs=5e-3)
    assert result.deviance == approx(182168.3, abs=0.05) and not result.notes


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.parametrize("problem", [random_wave, random_spectrum])
def test_random_waves_and_spectra_reach_the_best_minimum(problem, seed):
    options, data, best = problem(5 * seed)
    assert fit(data, model="curve", y="y", **options).deviance <= best * (1 + 1e-6)


def test_a_narrow_peak_among_many_rows_in_any_order():
    random = np.random.default_rng(0)
    x = random.permutation(30_000).astype(float)
    y = 5 * np.exp(-((x - 21_000) ** 2) / 18) + random.normal(0, 0.2, len(x))
    assert curve({"x": x, "y": y}, curve="gaussian-peak").raw == approx([0, 5, 21_000, 3], abs=0.3)


def test_unlike_peaks_find_their_own_places():
    x = np.linspace(0, 10, 200)
    y = 3 / (1 + ((x - 3) / 0.3) ** 2) + np.exp(-4 * (x - 7) ** 2)
    result = curve({"x": x, "y": y}, "y ~ g*exp(-k*(x - m)^2) + h/(1 + ((x - c)/w)^2)")
    assert result.raw == approx([1, 4, 7, 3, 3, 0.3])


@pytest.mark.parametrize("seed", range(3))
def test_almost_even_x_keeps_the_slow_wave_and_names_its_alias(seed):
    random = np.random.default_rng(seed)
    x = np.arange(30) + random.normal(0, 0.03, 30)
    data = {"x": x, "y": np.sin(2 * np.pi * x / 7) + random.normal(0, 0.4, 30)}
    result = curve(data, curve="sine")
    assert column(result)["period"] == approx(7, abs=0.3)
    (note,) = result.problem.notes
    assert isinstance(note, RivalMinimum) and note.hold[0] == "period" and note.hold[1] < 2
    assert curve(data, curve="sine", **note.fixes[0].changes).deviance == approx(
        note.squares[0], rel=1e-3
    )


def test_one_peak_for_two_equal_ones_is_said_to_be_a_toss_up():
    x = np.linspace(0, 10, 100)
    y = np.exp(-4 * (x - 3) ** 2) + 0.99 * np.exp(-4 * (x - 7) ** 2)
    result = curve({"x": x, "y": y}, "y ~ a*exp(-4*(x - m)^2)")
    assert "almost as well: it has m = 7 in place of 3" in str(result.problem.notes[0])


@pytest.mark.parametrize("frequencies", [(0.7, 4.1), (3.3, 0.9), (2.6, 4.5)])
def test_a_weak_wave_is_found_behind_a_strong_one(frequencies):
    x = np.random.default_rng(0).uniform(0, 100, 60)
    y = np.sin(frequencies[0] * x + 1) + 0.3 * np.sin(frequencies[1] * x + 2)
    found = column(curve({"x": x, "y": y}, "y ~ a*sin(w*x + p) + b*sin(v*x + q)"))
    assert sorted([found["w"], found["v"]]) == approx(sorted(frequencies))


@pytest.mark.parametrize("seed", range(4))
def test_whole_days_with_gaps_give_no_period_under_two_days(seed):
    random = np.random.default_rng(seed)
    x = np.sort(random.choice(250, 30, replace=False)).astype(float)
    y = np.sin(2 * np.pi * x / 2.15) + random.normal(0, 0.1, 30)
    assert column(curve({"x": x, "y": y}, curve="sine"))["period"] == approx(2.15, abs=0.005)


def test_a_number_of_peaks_beside_a_typed_equation_is_refused():
    with pytest.raises(InputError, match="takes no number of peaks"):
        fit({"x": [1, 2, 3], "y": [2, 4, 7]}, model="curve", formula="y ~ a*x", peaks=2)
