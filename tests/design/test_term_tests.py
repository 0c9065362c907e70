"""Formulas through `fit`: coefficients, tests of terms and comparisons, against other programs."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.optimize import curve_fit

from linreg_gui import InputError, fit
from linreg_gui.inference import comparison, restriction
from linreg_gui.inference.comparison import against, compare
from linreg_gui.inference.term_tests import term_tests
from linreg_gui.study.actions.opening import open_source
from tests.design.designs import mixed
from tests.samples import exact_least_squares


def answer(data, formula, **options):
    return open_source(data, {"formula": formula, **options}).answer


def by_term(result):
    return {
        frozenset(each.term.split(":")): each.test
        for each in term_tests(result.inference, result.problem)
    }


def random_terms(random):
    """A few interactions, with all their lower terms."""
    pool = ["log(a)", "b", "c", "g", "h", "C(k)"]
    tops = [random.choice(pool, random.integers(1, 4), replace=False) for _ in range(3)]
    terms = {frozenset(part) for top in tops for n in (1, 2, 3) for part in combinations(top, n)}
    return " + ".join("*".join(top) for top in tops), terms


def patsy(terms):
    written = sorted(":".join(sorted(term)) for term in terms)
    return "y ~ " + " + ".join(["1", *written]).replace("log", "np.log")


@pytest.mark.parametrize("seed", range(12))
def test_random_formulas_agree_with_statsmodels(seed):
    """Each test is the difference of two of statsmodels' own fits."""
    random, data = np.random.default_rng(seed), mixed(600, seed)
    model, family = [
        ("linear", sm.families.Gaussian()),
        ("logistic", sm.families.Binomial()),
        ("poisson", sm.families.Poisson()),
    ][seed % 3]
    if model != "linear":
        data["y"] = 1.0 * (data["y"] > 1) if model == "logistic" else np.floor(np.abs(data["y"]))
    right, terms = random_terms(random)
    weights = {"weights": "w"} if seed % 2 else {}

    def theirs(some):
        extra = {"var_weights": data["w"]} if weights else {}
        return smf.glm(patsy(some), pd.DataFrame(data), family=family, **extra).fit(tol=1e-12)

    result, full = answer(data, f"y ~ {right}", model=model, **weights), theirs(terms)
    problem = result.problem
    fitted = problem.family.mean(problem.predictor_on(problem.design, result.scaled))
    assert fitted == approx(full.fittedvalues.to_numpy(), abs=1e-8)
    assert problem.size == full.df_model + 1
    found = by_term(result)
    assert set(found) == terms
    for term in sorted(terms, key=sorted)[:5]:
        others = {other for other in terms if not term <= other}
        small, large = theirs(others), theirs(others | {term})
        df, rise = large.df_model - small.df_model, small.deviance - large.deviance
        wanted = rise / df / full.scale if model == "linear" else rise
        assert (found[term].df, found[term].statistic) == (df, approx(wanted, 1e-7, 1e-8))


def test_f_tests_and_robust_ones_agree_with_anova():
    data = mixed()
    for robust in None, "hc3":
        theirs = smf.ols("y ~ a + I(a**2) + b + g", pd.DataFrame(data)).fit()
        table = sm.stats.anova_lm(theirs, typ=2, robust=robust).loc[["a", "I(a ** 2)", "b", "g"]]
        result = answer(data, "y ~ a + a^2 + b + g", robust=bool(robust))
        found = [each.test for each in term_tests(result.inference, result.problem)]
        assert [each.statistic for each in found] == approx(table["F"].tolist())
        assert [each.p_value for each in found] == approx(table["PR(>F)"].tolist())


def test_softmax_tests_a_term_in_all_classes():
    data = mixed()
    frame = pd.DataFrame(data).assign(code=np.unique(data["g"], return_inverse=True)[1])
    full, small = (smf.mnlogit(f"code ~ {x}", frame).fit(disp=0) for x in ("y + h", "h"))
    found = by_term(answer(data, "g ~ y + h", model="softmax"))[frozenset("y")]
    assert (found.df, found.statistic) == (2, approx(2 * (full.llf - small.llf)))


def test_a_restricted_fit_that_is_slow_to_reach_is_refitted(monkeypatch):
    data = mixed()
    data["y"] = np.round(np.exp(2 * data["c"] + 0.3 * data["y"]))

    def statistics():
        result = answer(data, "y ~ c*h + b", model="poisson", exposure="w")
        return [each.test.statistic for each in term_tests(result.inference, result.problem)]

    quick = statistics()
    monkeypatch.setattr(restriction, "MAX_PASSES", 0)
    assert quick == approx(statistics(), rel=1e-7)


def test_a_term_that_repeats_others_has_no_test():
    found = by_term(answer(mixed(), "y ~ a + b + I(a + b)"))[frozenset(["I(a + b)"])]
    assert found.df == 0 and np.isnan(found.p_value)


def test_interactions_of_large_values_keep_their_digits():
    data = mixed(40)
    data["a"] += 1e7
    data["b"] += 1e5
    a, b, v = (list(map(Fraction, x)) for x in (data["a"], data["b"], 1.0 * (data["h"] == "v")))
    rows = [(1, a, b, v, a * b, a * v, b * v, a * b * v) for a, b, v in zip(a, b, v, strict=True)]
    exact = exact_least_squares(zip(*rows, strict=True), data["y"])
    assert answer(data, "y ~ a*b*h").raw == approx(np.array(exact, float), rel=1e-12)


def compared_with(inference, text):
    return against(inference, inference.problem, text)


@pytest.mark.parametrize(
    ("small", "theirs"),
    [("y ~ a + g", "a + g"), ("~ 1", "1"), ("0 + g", "g"), ("I(a + b)", "I(a + b)")],
)
@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_against(model, small, theirs):
    data = mixed()
    data["b"][:20] = np.nan  # the smaller model must not get these rows
    family = sm.families.Gaussian()
    if model == "logistic":
        data["y"], family = 1.0 * (data["y"] > 1), sm.families.Binomial()
    frame = pd.DataFrame(data).dropna()
    big, little = (smf.glm(f"y ~ {x}", frame, family=family).fit() for x in ("a*g + b", theirs))
    df, rise = big.df_model - little.df_model, little.deviance - big.deviance
    test = compared_with(answer(data, "y ~ a*g + b", model=model).inference, small).test
    assert (test.df, test.statistic) == (
        df,
        approx(rise / df / big.scale if model == "linear" else rise),
    )


@pytest.mark.parametrize(
    ("formula", "options", "obstacle"),
    [
        ("y ~ c", {}, comparison.NOT_NESTED),
        ("y ~ log(a)", {}, comparison.NOT_NESTED),
        ("y ~ 0 + g + a", {}, comparison.EQUIVALENT),
        ("b ~ a", {}, comparison.OTHER_TARGET),
        ("y ~ a", {"where": "c > -1"}, comparison.OTHER_ROWS),
        ("y ~ a", {"weights": "w"}, comparison.OTHER_WEIGHTS),
        ("y ~ a", {"model": "huber"}, comparison.OTHER_MODEL),
    ],
)
def test_fits_that_cannot_be_compared_say_why(formula, options, obstacle):
    one, other = answer(mixed(), "y ~ a + g"), answer(mixed(), formula, **options)
    assert compare(one.inference, other.inference) == (None, obstacle)


def test_kept_fits_are_compared_in_either_order_and_only_on_the_same_data():
    big, small = (answer(mixed(), f"y ~ {x}").inference for x in ("a*g", "a"))
    assert compare(big, small) == compare(small, big) == compared_with(big, "a")
    edited = mixed()
    edited["a"][0] += 1
    assert compare(big, answer(edited, "y ~ a").inference).obstacle is comparison.OTHER_DATA


def test_a_curve_is_tested_against_a_special_case_of_it():
    data = mixed()
    data["y"] = data["y"] + 20 * np.exp(-0.7 * (data["a"] - 5))
    big, small, other = (
        answer(data, f"y ~ {right}", model="curve")
        for right in ("p + q*exp(-r*a)", "q*exp(-r*a)", "q*a^r")
    )
    line, parabola = answer(data, "y ~ a"), answer(data, "y ~ p + q*a + r*a^2", model="curve")

    def squares(function, start):
        best = curve_fit(function, data["a"], data["y"], start, ftol=1e-14)[0]
        return ((data["y"] - function(data["a"], *best)) ** 2).sum()

    full = squares(lambda a, p, q, r: p + q * np.exp(-r * a), [0, 600, 0.7])
    rise = squares(lambda a, q, r: q * np.exp(-r * a), [600, 0.7]) - full
    test = compare(big.inference, small.inference).test
    assert (test.df, test.statistic) == (1, approx(rise / (full / 297)))
    assert compare(big.inference, other.inference).obstacle is comparison.NOT_NESTED
    wanted = compared_with(answer(data, "y ~ a + a^2").inference, "a").test.statistic
    assert compare(parabola.inference, line.inference).test.statistic == approx(wanted)


# The figures below are R's.


def test_penguins(reference):
    report = fit(
        reference / "files" / "penguins.csv",
        formula="body_mass_g ~ flipper_length_mm * species",
        against="body_mass_g ~ flipper_length_mm + species",
    ).to_dict()
    wanted = {"statistic": approx(5.53198, 1e-6), "df": 2, "p_value": approx(0.0043271, 1e-4)}
    assert report["statistics"]["residual_df"] == 336
    assert {key: report["comparison"][key] for key in wanted} == wanted
    assert {key: report["term_tests"][-1][key] for key in wanted} == wanted
    assert report["term_tests"][-1]["term"] == "flipper_length_mm:species"


def estimates(report):
    return {row["term"]: row["estimate"] for row in report["coefficients"]}


def test_carseats(reference, fit_json):
    formula = "Sales ~ . + Income:Advertising + Price:Age"
    report = fit_json(reference / "files" / "Carseats.csv", "--formula", formula)
    assert report["statistics"]["r_squared"] == approx(0.87611724, 1e-8)
    assert estimates(report)["Income:Advertising"] == approx(0.00075103921, 1e-8)


def test_ames(reference, fit_json):
    formula = "log(price) ~ log(area) + Overall.Qual + Year.Built"
    path = reference / "files" / "ames.csv"
    report = fit_json(path, "--formula", formula, "--holdout", "Yr.Sold == 2010")
    assert estimates(report)["log(area)"] == approx(0.49059341, 1e-7)
    assert report["statistics"]["holdout_rows"] == 341
    assert report["statistics"]["holdout_error"] == approx(0.20672798, 1e-7)


def test_predictions_are_in_the_targets_units_and_absent_where_the_terms_are():
    data = mixed() | {"m": np.arange(300) % 20 * 2}
    new = {"b": [3, 3, 3, 3, 3], "a": [6, 0, 6, 6, 6], "m": [4, 4, 5, 99, np.nan]}
    found = fit(data, formula="log(w) ~ log(a) + b + C(m)", predict=new).to_dict()["predictions"]
    theirs = smf.ols("np.log(w) ~ np.log(a) + b + C(m)", pd.DataFrame(data)).fit()
    wanted = np.exp(theirs.get_prediction(pd.DataFrame(new)[:1]).summary_frame().iloc[0])
    assert [found[0][key] for key in ("value", "ci_low", "pi_high")] == approx(
        wanted[["mean", "mean_ci_lower", "obs_ci_upper"]].tolist()
    )
    assert {row[key] for row in found[1:] for key in ("value", "ci_low", "pi_high")} == {None}


@pytest.mark.parametrize("labels", [("p", "q", "r"), (1, 2, 3)])
def test_a_baseline_for_the_target_is_the_class_that_the_others_are_compared_with(labels):
    p, q, r = labels
    y = [p, q, q, r, r, r, r, *[p, q, r] * 3, r]
    data = {"x": [0] * 7 + [1] * 9 + [0], "y": y, "late": [0] * 16 + [1]}
    options = {"formula": "y ~ x", "model": "softmax", "holdout": "late == 1"}
    result = fit(data, baseline={"y": q}, **options)
    intercepts = {row["class"]: row["estimate"] for row in result.coefficients[::2]}
    assert intercepts == approx({str(p): np.log(1 / 2), str(r): np.log(4 / 2)})
    assert result.statistics["holdout_error"] == approx(-np.log(4 / 7))
    assert f"Each class is compared with {q}" in str(result)
    with pytest.raises(InputError, match="“9” is not a value of “y”"):
        fit(data, baseline={"y": 9}, **options)


def test_a_target_that_is_not_the_formulas_is_refused():
    assert fit(mixed(), formula="y ~ a", y="Y").status == "converged"
    with pytest.raises(InputError, match="target is y, but y is “b”"):
        fit(mixed(), formula="y ~ a", y="b")


@pytest.mark.parametrize("options", [{"model": "poisson"}, {"model": "logistic", "trials": "t"}])
def test_a_category_with_one_row_is_named_under_every_loss(options):
    for seed in range(8):
        random = np.random.default_rng(seed)
        data = {"x": random.normal(size=20), "g": list("a" * 10 + "b" * 9 + "c")}
        data |= {"y": random.poisson(5, 20) + 1, "t": [30] * 20}
        result = fit(data, formula="y ~ x + g", robust=True, **options)
        assert result.coefficients[-1]["std_error"] is None
        assert any("row 20 is the only one" in note for note in result.notes)
