"""Bounds and profile intervals, against R's confint(nls(…)) and scipy's minimisers."""

import numpy as np
import pytest
from scipy import optimize, stats

import linreg_gui
from linreg_gui.core.errors import InputError
from linreg_gui.data.read import read
from linreg_gui.models.curve import profile
from linreg_gui.presentation.result_tables import parameter_grid
from linreg_gui.study.runs.run import Run
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import build_problem
from tests.curve.test_groups import DOSES, FOUR_PL, MICHAELIS_MENTEN, by_term, four_pl, plate

ONE_CURVE = FOUR_PL | {"by": None}
NAMES = "plateau", "baseline", "ec50", "hill"


def ends(fit):
    return {row["term"]: (row["ci_low"], row["ci_high"]) for row in fit.coefficients}


def test_puromycin_has_r_s_profile_intervals(reference):
    file = reference / "files/puromycin.csv"
    found = ends(linreg_gui.fit(file, where="state == 'treated'", **MICHAELIS_MENTEN))
    assert found["Vmax"] == pytest.approx((197.3019, 229.2891), abs=1e-4)
    assert found["Km"] == pytest.approx((0.0469203, 0.0861569), abs=1e-7)


def test_an_incomplete_curve_has_no_upper_end(reference):
    file, options = reference / "cases/ic50.csv", {"model": "curve", "curve": "4pl"}
    fit = linreg_gui.fit(file, **options)
    assert by_term(fit.coefficients)["ec50"] == pytest.approx(236.83, abs=0.005)
    assert ends(fit)["ec50"] == (pytest.approx(103.96, abs=0.005), None)
    assert "do not bound ec50 from above" in " ".join(fit.notes)
    wald = ends(linreg_gui.fit(file, intervals="wald", **options))["ec50"]
    assert wald == pytest.approx((-81, 555), abs=0.5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sigma", [None, "2 + 0*dose"])
def test_the_loss_rises_by_the_critical_amount_at_each_end(seed, sigma):
    data, _ = plate(1, seed)
    fit = linreg_gui.fit(data, sigma=sigma, level=0.9, **ONE_CURVE)
    best = np.array([row["estimate"] for row in fit.coefficients])
    lowest = ((data["y"] - four_pl(DOSES, *best)) ** 2).sum()
    rise = 4 * stats.chi2.ppf(0.9, 1) if sigma else lowest / 12 * stats.f.ppf(0.9, 1, 12)
    for index, name in enumerate(NAMES):
        for end in ends(fit)[name]:
            refit = optimize.least_squares(
                lambda at, i=index, end=end: data["y"] - four_pl(DOSES, *np.insert(at, i, end)),
                np.delete(best, index),
                ftol=1e-13,
            )
            assert 2 * refit.cost - lowest == pytest.approx(rise, rel=1e-5)


def test_a_robust_profile_of_a_straight_line_is_wald_s_interval():
    data, _ = plate(1)
    line = ends(linreg_gui.fit(data, formula="y ~ dose", robust=True))
    options = {"model": "curve", "formula": "y ~ a + b*dose", "bounds": {"a": (0, None)}}
    assert ends(linreg_gui.fit(data, robust=True, **options))["b"] == pytest.approx(line["dose"])


def test_the_shortcut_for_many_groups_agrees_with_refitting_them(monkeypatch):
    data, _ = plate(14, hill=1.2)
    quick = ends(linreg_gui.fit(data, share="hill", **FOUR_PL))
    monkeypatch.setattr(profile, "MAX_REFITTED_GROUPS", 100)
    for name, (low, high) in ends(linreg_gui.fit(data, share="hill", **FOUR_PL)).items():
        assert quick[name] == pytest.approx((low, high), abs=1e-3 * (high - low))


@pytest.mark.parametrize("solver", ["exact", "levenberg-marquardt", "gauss-newton", "lbfgs"])
@pytest.mark.parametrize(("name", "limits"), [("plateau", (20, np.inf)), ("hill", (0, 0.6))])
def test_a_parameter_on_its_bound_is_named_and_held(name, limits, solver):
    data, truth = plate(1)
    box = np.array([limits if each == name else (-np.inf, np.inf) for each in NAMES]).T
    expected = optimize.least_squares(
        lambda at: data["y"] - four_pl(DOSES, *at), truth[0].clip(*box), bounds=box, ftol=1e-14
    ).x
    fit = linreg_gui.fit(data, bounds={name: limits}, solver=solver, **ONE_CURVE)
    assert fit.status == "converged"
    assert list(by_term(fit.coefficients).values()) == pytest.approx(expected, rel=1e-5)
    assert f"ends on a bound: {name} = " in " ".join(fit.notes)
    held = linreg_gui.fit(data, fixed={name: by_term(fit.coefficients)[name]}, **ONE_CURVE)
    for key in ("std_error", "ci_low"):
        ours, theirs = (np.array([row[key] for row in f.coefficients], float) for f in (fit, held))
        assert ours == pytest.approx(theirs, rel=1e-5, nan_ok=True)
    assert fit.statistics["residual_df"] == 13


@pytest.mark.parametrize("solver", ["gradient", "adam", "momentum", "minibatch"])
def test_no_step_leaves_the_bounds(solver):
    settings = Settings(**ONE_CURVE, bounds="hill=0.3:0.6", solver=solver, max_iter=200)
    problem = build_problem(read(plate(1)[0]), settings)
    run = Run.begin(problem, settings).completed()
    slopes = [(problem.coordinates.to_raw @ state.theta)[3] for state in run.states()]
    assert min(slopes) >= 0.3 - 1e-12 and max(slopes) == pytest.approx(0.6)


@pytest.mark.parametrize("intervals", ["profile", "wald"])
def test_an_interval_stops_at_a_bound(intervals):
    data, _ = plate(1)
    free = linreg_gui.fit(data, **ONE_CURVE)
    high = by_term(free.coefficients)["hill"] + 0.01
    fit = linreg_gui.fit(data, bounds={"hill": (None, high)}, intervals=intervals, **ONE_CURVE)
    assert ends(fit)["hill"][1] == high
    assert by_term(fit.coefficients) == by_term(free.coefficients)


def test_an_interval_stays_in_the_domain():
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [0.9, -0.5, 1.1, -0.4, 1.2, 0.1]}
    fit = linreg_gui.fit(data, model="curve", formula="y ~ sqrt(a)*x")
    x, y = np.array(list(data.values()))
    slope = x @ y / (x @ x)
    error = (((y - slope * x) ** 2).sum() / 5 / (x @ x)) ** 0.5
    assert ends(fit)["a"] == (None, pytest.approx((slope + stats.t.ppf(0.975, 5) * error) ** 2))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bounds": "hill=2:1"}, "lower bound of hill, 2, is above its upper bound, 1"),
        ({"bounds": "hill=2:", "fixed": "hill=1"}, "held at 1, which is below its lower bound, 2"),
        ({"bounds": "k=0:"}, "no parameter “k”"),
        ({"bounds": "hill=2"}, "written as k=0:"),
        ({"bounds": {"hill": (np.nan, 1)}}, "written as k=0:"),
        ({"bounds": "ec50=:-1", "fixed": "hill=0.5"}, "within the bounds"),
    ],
)
def test_contradictory_bounds_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        linreg_gui.fit(plate(1)[0], **ONE_CURVE | options)


def test_the_shortcut_for_large_data_agrees_with_refitting():
    random = np.random.default_rng(0)
    dose = 10 ** random.uniform(-1, 3, 21_000)
    data = {"dose": dose, "y": four_pl(dose, 5, 100, 30, 1) + random.normal(0, 2, len(dose))}
    fit = linreg_gui.fit(data, **ONE_CURVE)
    problem, wald = fit.problem, fit.inference.coefficients.interval(0.95)
    rises = np.full(4, stats.f.ppf(0.95, 1, len(dose) - 4) * problem.dispersion)
    exact = profile.profile_ends(problem.optimum, wald.high - wald.value, rises)
    quick = np.array(list(ends(fit).values())).T
    assert (quick != exact).all() and quick - wald.value == pytest.approx(exact - wald.value, 5e-4)


def test_a_table_says_that_an_open_interval_has_no_limit(reference):
    table = parameter_grid(linreg_gui.fit(reference / "cases/ic50.csv", model="curve", curve="4pl"))
    cells = {row[0]: dict(zip(table.keys, row, strict=True)) for row in table.rows}
    assert (cells["plateau"]["ci_low"], cells["ec50"]["ci_high"]) == ("no limit", "no limit")
    assert cells["ec50"]["ci_low"].value == pytest.approx(104, abs=1)


@pytest.mark.parametrize("rate", [0.2, 0.3, -0.2, -0.3])
@pytest.mark.parametrize("case", ["one", "bounded", "two groups", "many groups", "shared"])
def test_calendar_years_give_the_rate_and_interval_of_years_since_the_first(rate, case):
    """With calendar years, the amplitude is 10^±170 or more, and its square is not a double."""
    count = {"one": 1, "bounded": 1, "two groups": 2}.get(case, 14)
    since, groups = np.tile(np.arange(0.0, 24, 2), count), np.arange(count).repeat(12)
    random = np.random.default_rng(0)
    y = np.exp(rate * since) * (1 + groups / 10) * random.normal(1, 0.02, len(since))
    options = {"model": "curve", "formula": "y ~ a * exp(k * x)"}
    options |= {"by": "g"} if count > 1 else {}
    options |= {"share": ["k"]} if case == "shared" else {}
    options |= {"bounds": {"k": (rate + 0.01, 1)}} if case == "bounded" else {}
    data = {"y": y, "g": [f"g{each}" for each in groups]}
    plain, calendar = (linreg_gui.fit(data | {"x": since + x}, **options) for x in (0, 1995))
    assert calendar.converged and calendar.deviance == pytest.approx(plain.deviance, rel=1e-8)
    for expected, found in zip(plain.coefficients, calendar.coefficients, strict=True):
        if found["term"].startswith("k"):
            for key in ("estimate", "ci_low", "ci_high"):  # on a bound, there is no interval
                assert found[key] == (expected[key] and pytest.approx(expected[key], rel=1e-6))
        else:
            assert 0 < found["ci_low"] < found["estimate"] < found["ci_high"]


@pytest.mark.parametrize("errors", [{"robust": True}, {"newey_west": 2}, {"cluster": "g"}], ids=str)
def test_sandwich_errors_are_absent_where_a_bound_leaves_no_parameter_to_estimate(errors):
    x = np.arange(1, 21.0)
    data = {"x": x, "y": x**0.5 + np.sin(x) / 9, "g": x % 4}
    options = {"model": "curve", "curve": "power", "bounds": {"scale": (None, 0)}}
    result = linreg_gui.fit(data, y="y", x="x", **options, **errors)
    assert [row["std_error"] for row in result.coefficients] == [None, None]
