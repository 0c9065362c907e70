"""A curve for each group. Expected values are from R's nls and anova, or from scipy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

import linreg_gui
from linreg_gui.core.errors import InputError
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.control_state import control_state

DOSES = np.repeat([0, 1, 3, 10, 30, 100, 300, 1000.0], 2)
MICHAELIS_MENTEN = {"model": "curve", "curve": "michaelis-menten", "x": "conc", "y": "rate"}
FOUR_PL = {"model": "curve", "curve": "4pl", "x": "dose", "y": "y", "by": "well"}


def four_pl(x, plateau, baseline, ec50, hill):
    return plateau + (baseline - plateau) / (1 + (x / ec50) ** hill)


def plate(wells, seed=0, hill=None):
    """Generated dose–response curves, and the parameters that made them."""
    random = np.random.default_rng(seed)
    truth = random.uniform((0, 90, 1, 0.8), (10, 110, 2, 1.6), (wells, 4))
    truth[:, 2] = 10 ** truth[:, 2]
    truth[:, 3] = hill or truth[:, 3]
    y = np.concatenate([four_pl(DOSES, *each) for each in truth])
    names = [f"w{index:03}" for index in range(wells) for _ in DOSES]
    return {
        "well": names,
        "dose": np.tile(DOSES, wells),
        "y": y + random.normal(0, 2, len(y)),
    }, truth


def by_term(rows, key="estimate"):
    return {row["term"]: row[key] for row in rows}


def with_well(data, name, doses, y):
    well = [*data["well"], *[name] * len(y)]
    return {"well": well, "dose": np.r_[data["dose"], doses], "y": np.r_[data["y"], y]}


def test_puromycin_has_one_k(reference):
    file = reference / "files/puromycin.csv"
    apart = linreg_gui.fit(file, by="state", **MICHAELIS_MENTEN)
    assert by_term(apart.term_tests, "statistic")["Km"] == pytest.approx(1.718, abs=5e-4)
    assert by_term(apart.term_tests, "p_value")["Km"] == pytest.approx(0.2056, abs=5e-5)
    shared = linreg_gui.fit(file, by="state", share=["Km"], **MICHAELIS_MENTEN)
    assert by_term(shared.coefficients) == pytest.approx(
        {"Vmax[treated]": 208.63007, "Vmax[untreated]": 166.60410, "Km": 0.057971833}, rel=1e-7
    )
    assert [row["term"] for row in shared.term_tests] == ["Vmax"]


def test_stacked_triplicates_have_two_ec50s(reference):
    stack = {drug: [f"Drug {drug}{end}" for end in ("", "_2", "_3")] for drug in "AB"}
    file = reference / "cases/triplicates.xlsx"
    fit = linreg_gui.fit(file, stack=stack, model="curve", curve="4pl", by="group")
    found = by_term(fit.coefficients)
    assert (found["ec50[A]"], found["ec50[B]"]) == pytest.approx((32.830, 254.32), rel=2e-5)


@pytest.mark.parametrize("errors", [{}, {"robust": True}, {"weights": "1/(1 + dose)"}])
def test_groups_agree_with_the_same_model_written_with_indicators(errors):
    data, _ = plate(2, hill=1.2)
    data["y"][5] = np.nan  # so that the groups differ in size
    grouped = linreg_gui.fit(data, share="hill,plateau", **FOUR_PL, **errors)
    one, two = "(well == 'w000')", "(well == 'w001')"
    right = f"p + (b1*{one} + b2*{two} - p)/(1 + (dose/(e1*{one} + e2*{two}))^h)"
    start = {"p": 5, "b1": 100, "b2": 100, "e1": 30, "e2": 30, "h": 1}
    plain = linreg_gui.fit(data, model="curve", formula=f"y ~ {right}", start=start, **errors)
    for key in ("estimate", "std_error", "ci_low", "ci_high"):
        ours, theirs = ([row[key] for row in fit.coefficients] for fit in (grouped, plain))
        assert ours == pytest.approx(theirs, rel=1e-6)
    for key in ("aic", "residual_df", "r_squared", "cv_error"):
        assert grouped.statistics[key] == pytest.approx(plain.statistics[key], rel=1e-3)
    new = {"well": ["w001", "w000"], "dose": [5.0, 50.0]}
    assert grouped.predict(new)["ci_low"] == pytest.approx(plain.predict(new)["ci_low"], rel=1e-7)


def test_a_plate_agrees_with_curve_fit_from_the_truth():
    data, truth = plate(40)
    fit = linreg_gui.fit(data, intervals="wald", **FOUR_PL)
    with np.errstate(all="ignore"):
        expected = [
            optimize.curve_fit(four_pl, DOSES, y, start, ftol=1e-14, xtol=1e-14)[0]
            for y, start in zip(data["y"].reshape(40, -1), truth, strict=True)
        ]
    found = np.reshape([row["estimate"] for row in fit.coefficients], (4, 40)).T
    assert found == pytest.approx(np.array(expected), rel=1e-5, abs=1e-5)
    assert fit.statistics["residual_df"] == 40 * (16 - 4)


def test_the_f_test_of_a_plate_is_that_of_scipy_s_joint_fit():
    data, truth = plate(14, hill=1.2)
    y = data["y"].reshape(14, -1)

    def residuals(at):
        return (y - four_pl(DOSES, *at[:-1].reshape(3, 14, 1), at[-1])).ravel()

    shared = 2 * optimize.least_squares(residuals, np.r_[truth[:, :3].T.ravel(), 1.2]).cost
    fit = linreg_gui.fit(data, **FOUR_PL)
    variance = fit.statistics["residual_sd"] ** 2
    statistic = (shared - variance * 168) / 13 / variance
    assert by_term(fit.term_tests, "statistic")["hill"] == pytest.approx(statistic, rel=1e-5)
    assert by_term(fit.term_tests, "p_value")["hill"] == pytest.approx(
        stats.f.sf(statistic, 13, 168), rel=1e-4
    )


@pytest.mark.parametrize("shared", range(4))
def test_large_groups_that_are_searched_on_samples_reach_scipy_s_joint_fit(shared):
    random, truth = np.random.default_rng(shared), plate(3)[1]
    truth[:, shared] = truth[0, shared] * np.array([1, 1.1, 0.9])
    well = np.repeat([0, 1, 2], [12_000, 3000, 40])
    dose, weights = 10 ** random.uniform(0, 3, len(well)), random.uniform(0.5, 2, len(well))
    y = four_pl(dose, *truth[well].T) + random.normal(0, 2, len(well))

    def residuals(at):
        table = np.insert(at[:-1].reshape(3, 3), shared, at[-1], axis=1)
        return (y - four_pl(dose, *table[well].T)) * np.sqrt(weights)

    def minimum_near(table):
        start = np.r_[np.delete(table, shared, axis=1).ravel(), table[0, shared]]
        return 2 * optimize.least_squares(residuals, start, ftol=1e-14).cost

    data = {"well": [f"w{each}" for each in well], "dose": dose, "y": y, "w": weights}
    name = ["plateau", "baseline", "ec50", "hill"][shared]
    problem = linreg_gui.fit(data, **FOUR_PL, weights="w", share=[name]).problem
    assert problem.fit.search._sample
    assert problem.best_deviance == pytest.approx(minimum_near(problem.fit.table), rel=1e-9)
    assert problem.best_deviance <= minimum_near(truth) * (1 + 1e-9)  # that may be a local minimum


@pytest.mark.parametrize("wells", [2, 10])
def test_a_group_that_cannot_be_fitted_is_named_and_changes_no_other(wells):
    data, _ = plate(wells)
    alone = linreg_gui.fit(data, **FOUR_PL)
    data = with_well(data, "short", [1, 10], [90, 50])
    data = with_well(data, "line", DOSES, 100 - DOSES / 50 + np.tile([0.5, -0.5], 8))
    fit = linreg_gui.fit(data, **FOUR_PL)
    notes = " ".join(fit.notes)
    assert "is short: there are fewer rows" in notes and "is line: the data do not" in notes
    errors = by_term(fit.coefficients, "std_error")
    assert by_term(fit.coefficients)["ec50[line]"] is errors["ec50[short]"] is None
    expected = by_term(alone.coefficients, "std_error")
    assert {name: errors[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert np.isnan(fit.predict({"well": ["line", "new"], "dose": [1, 1]})["value"]).all()


def test_numbers_can_name_the_groups_and_the_exported_code_predicts_alike(tmp_path):
    data, _ = plate(2)
    data["well"] = np.repeat([20, 37.5], 16)
    fit = linreg_gui.fit(data, fixed={"hill": 1}, **FOUR_PL)
    assert list(by_term(fit.coefficients))[-3:] == ["ec50[20]", "ec50[37.5]", "hill"]
    fit.save(tmp_path / "model.py")
    scope = {}
    exec((tmp_path / "model.py").read_text(encoding="utf-8"), scope)
    new = {"well": [37.5, 20, 25], "dose": [3, 30, 3]}
    assert scope["predict"](new) == pytest.approx(fit.predict(new)["value"], nan_ok=True)


@pytest.mark.parametrize(
    ("wells", "solver"), [(2, "lbfgs"), (2, "modified-newton"), (140, "levenberg-marquardt")]
)
def test_groups_can_be_stepped(wells, solver):
    data, _ = plate(wells, hill=1.2)
    options = FOUR_PL | {"share": "hill", "intervals": "wald"}
    stepped, exact = linreg_gui.fit(data, solver=solver, **options), linreg_gui.fit(data, **options)
    assert stepped.status == "converged" and stepped.iterations > 2
    assert by_term(stepped.coefficients) == pytest.approx(by_term(exact.coefficients), 1e-5, 1e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"share": "Km"}, "no parameter “Km”"),
        ({"by": None, "share": "hill"}, "needs “by”"),
        ({"by": "dose"}, "cannot both"),
        ({"where": "dose == 0"}, "constant|fewer rows"),
    ],
)
def test_bad_groups_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        linreg_gui.fit(plate(2)[0], **FOUR_PL | options)


def test_derived_quantities_and_x_from_y_are_found_in_each_group():
    data = with_well(plate(2)[0], "short", [1, 10], [90, 50])
    derive = {"log": "log10(ec50)", "lost": "2*ec50[short]"}
    fit = linreg_gui.fit(data, derive=derive, inverse=50, **FOUR_PL)
    assert by_term(fit.derived)["lost"] is None
    for group, inverse in zip(fit.groups[1:], fit.inverse, strict=True):
        assert inverse["group"] == group["group"]
        curve = [group[name] for name in ("plateau", "baseline", "ec50", "hill")]
        assert four_pl(inverse["x"], *curve) == pytest.approx(50)
        assert inverse["low"] < inverse["x"] < inverse["high"]
        low = by_term(fit.derived, "ci_low")[f"log[{group['group']}]"]
        assert low == pytest.approx(np.log10(group["ec50_ci_low"]))


@pytest.mark.parametrize("suffix", ["csv", "tex", "html", "txt"])
def test_every_export_has_the_table_of_groups(suffix, tmp_path):
    fit = linreg_gui.fit(plate(2)[0], **FOUR_PL)
    fit.save(path := tmp_path / f"groups.{suffix}", table="groups" if suffix == "csv" else None)
    text = path.read_text(encoding="utf-8")
    if suffix == "csv":
        assert "group,plateau,baseline,ec50,hill," in text and repr(fit.groups[1]["ec50"]) in text
    else:
        assert "Groups (estimate" in text and "difference between the groups" in text


def test_leave_one_out_of_separate_groups_is_that_of_refits_by_scipy():
    data, truth = plate(2)
    errors = []
    with np.errstate(all="ignore"):
        for y, start in zip(data["y"].reshape(2, -1), truth, strict=True):
            for row in range(16):
                refit = optimize.curve_fit(four_pl, np.delete(DOSES, row), np.delete(y, row), start)
                errors.append(y[row] - four_pl(DOSES[row], *refit[0]))
    found = linreg_gui.fit(data, **FOUR_PL).statistics["cv_error"]
    assert found == pytest.approx(np.mean(np.square(errors)) ** 0.5, rel=1e-4)


def test_weights_from_replicates_are_each_group_s_own():
    data, _ = plate(2)
    weights = data["y"].reshape(-1, 2).var(axis=1, ddof=1).repeat(2) ** -1
    given = linreg_gui.fit(data | {"w": weights}, weights="w", **FOUR_PL)
    assert linreg_gui.fit(data, weights="1/s^2", **FOUR_PL).raw == pytest.approx(given.raw)


def test_a_plate_has_exact_contours():
    data, _ = plate(110)
    fit = linreg_gui.fit(data, **FOUR_PL)
    problem, directions = fit.problem, np.eye(440)[[3, 223]]
    expected = problem.objective.evaluate(problem.objective.optimum + [0.1, 0.2] @ directions)[0]
    assert problem.surface(directions, np.array([[0.1, 0.2]])) == pytest.approx([expected])
    assert fit.figure("contours").axes


@pytest.mark.parametrize(
    ("formula", "held"),
    [("y ~ a * exp(-((x - m) / s)^2)", {"s": 1.0}), ("y ~ a * sin(m * x + s)", {"s": 0.0})],
)
def test_a_held_parameter_has_the_slider_of_one_curve_through_all_rows(formula, held):
    x = np.tile(np.linspace(0, 10, 30), 2)
    data = {"g": ["p"] * 30 + ["q"] * 30, "x": x, "y": np.exp(-((x - 4) ** 2)) + np.sin(3 * x) / 5}
    options = {"model": "curve", "formula": formula}
    pooled = control_state(open_source(data, options))
    grouped = control_state(open_source(data, options | {"by": "g", "fixed": held}))
    assert grouped.parameter_ranges["s"] == pytest.approx(pooled.parameter_ranges["s"])


def test_a_group_whose_jacobian_overflows_is_undetermined():
    x = np.tile(np.arange(1, 9.0), 2)
    data = {"x": x, "y": np.exp(x / 4) + np.sin(5 * x) / 9, "g": [*"a" * 8, *"b" * 8]}
    fit = linreg_gui.fit(data, model="curve", formula="y ~ a*exp(k*x)", by="g").problem.fit
    # At x = 8, the curve is about 10 but its derivative in a is beyond 1e308.
    runaway = replace(fit, table=np.array([fit.table[0], [1e-307, 88.72]]))
    assert runaway.undetermined.any(axis=1).tolist() == [False, True]
