"""Counts, trials, several classes and Huber's loss, against statsmodels, scikit-learn and R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

from linreg_gui import InputError, fit
from tests.samples import column, sample

SEEDS = range(4)
DOSES = {"dose": [1, 2, 3, 4], "dead": [2, 6, 11, 17], "n": [20] * 4}


def matrix(data):
    return sm.add_constant(np.column_stack([data["a"], data["b"]]))


def assert_table(result, theirs, rel=1e-7):
    assert column(result, "estimate") == approx(np.ravel(theirs.params, "F"), rel=rel)
    assert column(result, "std_error") == approx(np.ravel(theirs.bse, "F"), rel=rel)
    assert column(result, "p_value") == approx(np.ravel(theirs.pvalues, "F"), rel=100 * rel)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("role", [None, "exposure", "weights"])
def test_poisson(seed, role):
    data = sample("poisson", seed=seed)
    data["w"] = np.ceil(2 * data["w"])
    theirs = sm.GLM(
        data["y"],
        matrix(data),
        sm.families.Poisson(),
        **{"exposure": {"exposure": data["w"]}, "weights": {"freq_weights": data["w"]}}.get(
            role, {}
        ),
    ).fit(tol=1e-14)
    ours = fit(data, x=["a", "b"], model="poisson", predict=data, **({role: "w"} if role else {}))
    assert_table(ours, theirs)
    expected = {
        "deviance": theirs.deviance,
        "null_deviance": theirs.null_deviance,
        "log_likelihood": theirs.llf,
        "aic": theirs.aic,
        "residual_df": theirs.df_resid,
        "dispersion": theirs.pearson_chi2 / theirs.df_resid,
    }
    assert {key: ours.statistics[key] for key in expected} == approx(expected, rel=1e-8)
    assert column(ours, "value", "predictions") == approx(theirs.mu)
    assert ours.score.error == approx(theirs.deviance / (theirs.df_resid + 3))


def test_overdispersed_counts_are_named_and_quasi_mends_the_errors(reference):
    path, formula = reference / "files/quine.csv", "Days ~ Eth + Sex + Age + Lrn"
    plain = fit(path, model="poisson", formula=formula)
    assert plain.coefficients[1]["estimate"] == approx(-0.53360433, abs=1e-8)
    assert plain.statistics["dispersion"] == approx(13.167, abs=1e-3)
    (note,) = (note for note in plain.remarks if note.fixes)
    assert "too small" in str(note)
    quasi = fit(path, model="poisson", formula=formula, **note.fixes[0].changes)
    theirs = smf.glm(formula, pd.read_csv(path), family=sm.families.Poisson())
    theirs = theirs.fit(scale="X2", use_t=True, tol=1e-14)
    assert_table(quasi, theirs)
    assert not any("too small" in note for note in quasi.notes)


def test_counts_that_follow_the_model_raise_no_alarm():
    for seed in range(20):
        result = fit(sample("poisson", seed=seed), x=["a", "b", "group"], model="poisson")
        assert result.notes == []


def test_large_counts_lose_no_digits():
    x = np.linspace(0, 1, 50)
    y = np.random.default_rng(0).poisson(np.exp(16 + x)).astype(float)
    theirs = sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit(tol=1e-9)
    assert fit({"x": x, "y": y}, model="poisson").raw == approx(theirs.params, rel=1e-11)


def test_a_category_with_only_zeros_has_no_finite_estimate():
    data = {"g": list("aaabbb"), "y": [0, 0, 0, 2, 5, 3]}
    result = fit(data, x="g", model="poisson")
    assert (result.status, "only zeros" in result.diagnosis.message) == ("separated", True)
    assert fit(data, x="g", model="poisson", **result.diagnosis.fixes[0].changes).converged
    data["y"][0] = 1
    assert fit(data, x="g", model="poisson").raw == approx(np.log([1 / 3, 10]))


def test_successes_out_of_trials():
    ours = fit(DOSES, y="dead", model="logistic", trials="n")
    assert ours.raw == approx([-3.4657397, 1.2682299], abs=1e-7)
    both = np.column_stack([DOSES["dead"], np.subtract(DOSES["n"], DOSES["dead"])])
    theirs = sm.GLM(both, sm.add_constant(DOSES["dose"]), sm.families.Binomial()).fit(tol=1e-14)
    assert_table(ours, theirs)
    figures = [ours.statistics[key] for key in ("deviance", "null_deviance", "aic", "residual_df")]
    assert figures == approx([theirs.deviance, theirs.null_deviance, theirs.aic, 2])
    assert ours.confusion.tolist() == [[32, 12], [8, 28]]


@pytest.mark.parametrize("seed", SEEDS)
def test_softmax(seed):
    data = sample("softmax", seed=seed)
    theirs = sm.MNLogit(data["y"], matrix(data)).fit(disp=0, tol=1e-13)
    ours = fit(data, x=["a", "b"], model="softmax", predict=data)
    assert_table(ours, theirs)
    assert column(ours, "class") == ["1"] * 3 + ["2"] * 3
    keys = "log_likelihood", "aic", "bic", "pseudo_r_squared", "lr_p_value"
    expected = theirs.llf, theirs.aic, theirs.bic, theirs.prsquared, theirs.llr_pvalue
    assert [ours.statistics[key] for key in keys] == approx(expected, rel=1e-5)
    assert ours.confusion.tolist() == theirs.pred_table().tolist()
    assert column(ours, "P(2)", "predictions") == approx(theirs.predict()[:, 2])
    assert column(ours, "value", "predictions") == list(map(str, theirs.predict().argmax(axis=1)))
    assert ours.score.accuracy == approx(theirs.pred_table().trace() / 120)


def test_iris_is_separated_and_a_penalty_treats_its_classes_alike(reference):
    path = reference / "files/iris.csv"
    frame = pd.read_csv(path)
    names = [name for name in frame if name.startswith(("Sepal", "Petal"))]
    assert fit(path, y="Species", x=names, model="softmax").status == "separated"
    one = sm.MNLogit(frame.Species, sm.add_constant(frame[names[:1]])).fit(disp=0, tol=1e-13)
    assert_table(fit(path, y="Species", x=names[:1], model="softmax"), one)
    x = frame[names].to_numpy()
    theirs = LogisticRegression(tol=1e-12, solver="newton-cg")
    theirs.fit((x - x.mean(axis=0)) / x.std(axis=0), frame.Species)
    ours = fit(path, y="Species", x=names, model="softmax", ridge=1).raw.reshape(3, -1)
    assert ours[:, 1:] * x.std(axis=0) == approx(theirs.coef_, rel=1e-6)
    assert ours[:, 0] + ours[:, 1:] @ x.mean(axis=0) == approx(theirs.intercept_, rel=1e-6)


def with_outliers(seed):
    data = sample(seed=seed)
    data["y"][::11] += 15
    return data


@pytest.mark.parametrize("seed", SEEDS)
def test_huber(seed):
    data = with_outliers(seed)
    theirs = sm.RLM(data["y"], matrix(data)).fit(conv="coefs", tol=1e-13, maxiter=500)
    ours = fit(data, x=["a", "b"], model="huber")
    assert_table(ours, theirs)
    assert ours.statistics["scale"] == approx(theirs.scale, rel=1e-8)


def test_huber_on_salaries(reference):
    path, formula = reference / "files/Hitters.csv", "Salary ~ Hits + Years + Walks"
    theirs = smf.rlm(formula, pd.read_csv(path)).fit(conv="coefs", tol=1e-12, maxiter=500)
    assert_table(fit(path, formula=formula, model="huber"), theirs)


def test_huber_takes_weights_as_precisions():
    data = with_outliers(0)
    root = np.sqrt(data["w"])
    theirs = sm.RLM(data["y"] * root, matrix(data) * root[:, None])
    theirs = theirs.fit(conv="coefs", tol=1e-13, maxiter=500)
    for factor in (1, 1e6):
        scaled = {**data, "w": data["w"] * factor}
        assert_table(fit(scaled, x=["a", "b"], model="huber", weights="w"), theirs)


def test_huber_ignores_one_point_off_an_exact_line():
    x = np.arange(12.0)
    result = fit({"x": x, "y": np.where(x == 4, 90, 1 + 2 * x)}, model="huber")
    assert result.raw == approx([1, 2], abs=1e-6)
    assert column(result, "p_value") == [None, None]


def test_separation_agrees_with_a_linear_programme_on_all_rows():
    random, verdicts = np.random.default_rng(5), []
    for _ in range(150):
        rows, terms = random.integers(8, 40), random.integers(1, 5)
        x = random.normal(size=(rows, terms)) * random.lognormal(0, 1, (rows, 1))
        y = 1.0 * (random.logistic(size=rows) < 6 * x.sum(axis=1))
        if np.ptp(y):
            signed = sm.add_constant(x) * (2 * y - 1)[:, None]
            gain = -linprog(-signed.sum(axis=0), -signed, np.zeros(rows), bounds=(-1, 1)).fun
            result = fit({**{f"x{i}": v for i, v in enumerate(x.T)}, "y": y}, model="logistic")
            verdicts.append((result.status == "separated", gain > 1e-7))
    assert all(ours == theirs for ours, theirs in verdicts)
    assert 30 < sum(ours for ours, _ in verdicts) < len(verdicts) - 30


@pytest.mark.parametrize("overlap", [1e-2, 1e-5])
def test_classes_that_barely_overlap_have_a_finite_fit(overlap):
    x = np.array([-300, -20, -1, overlap, -overlap, 1, 20, 300])
    y = np.repeat([0, 1], 4)
    result = fit({"x": x, "y": y}, model="logistic")
    residuals = y - 1 / (1 + np.exp(-np.clip(result.raw[0] + result.raw[1] * x, -700, 700)))
    assert result.status == "converged"
    assert residuals @ x == approx(0, abs=1e-6 * overlap)


@pytest.mark.parametrize(
    ("y", "model", "cause", "better"),
    [
        ([3, 1, -2, 4, 5, 7.5], "poisson", "is -2 on line 3", "linear"),
        (list("abcabc"), "linear", "holds text", "softmax"),
        (list("abcabc"), "logistic", "two values", "softmax"),
        (list("abbaab"), "softmax", "3 to 50 classes", "logistic"),
        ([0.5, 1, 2, 4, 3, 9], "softmax", "fractions", "linear"),
    ],
)
def test_an_unsuitable_target_names_the_model_that_suits(y, model, cause, better):
    data = {"x": [1, 2, 3, 4, 5, 6], "y": y}
    with pytest.raises(InputError, match=f"{cause}.* {better} model") as refusal:
        fit(data, model=model)
    assert fit(data, **refusal.value.fixes[0].changes).converged


def test_a_setting_of_another_model_is_refused_and_not_ignored():
    with pytest.raises(InputError, match=r"takes no “exposure”.*poisson"):
        fit(DOSES, y="dead", exposure="n")
    with pytest.raises(InputError, match="Line 4 has 17 out of 12"):
        fit({**DOSES, "n": [20, 20, 20, 12]}, y="dead", model="logistic", trials="n")


@pytest.mark.parametrize("model", ["logistic", "poisson", "softmax", "huber"])
def test_many_rows_give_what_the_reference_gives(model):
    data = sample(model, rows=160_000)
    ours = fit(data, x=["a", "b"], model=model)
    if model == "huber":
        theirs = sm.RLM(data["y"], matrix(data)).fit(conv="coefs", tol=1e-10)
    else:
        kind = {"logistic": sm.Logit, "poisson": sm.Poisson, "softmax": sm.MNLogit}[model]
        theirs = kind(data["y"], matrix(data)).fit(start_params=ours.raw, disp=0, tol=1e-10)
    assert column(ours, "estimate") == approx(np.ravel(theirs.params, "F"), rel=1e-9)
    assert column(ours, "std_error") == approx(np.ravel(theirs.bse, "F"), rel=1e-7)


def test_huber_solves_its_own_equations_whatever_the_outliers():
    random = np.random.default_rng(0)
    for _ in range(30):
        x = random.normal(size=random.integers(8, 40))
        y = x + random.standard_cauchy(len(x)) * 10.0 ** random.integers(-3, 1)
        y[0] = 10.0 ** random.integers(1, 12)
        result = fit({"x": x, "y": y}, model="huber")
        scaled = (y - result.raw[0] - result.raw[1] * x) / result.statistics["scale"]
        assert np.median(np.abs(scaled)) == approx(0.67448975)
        assert np.clip(scaled, -1.345, 1.345) @ sm.add_constant(x) == approx(0, abs=1e-6)


@pytest.mark.parametrize("name", ["line", "affairs"])
def test_a_huber_scale_of_zero_is_named_and_gives_no_errors(name, request):
    data, formula = {"x": range(1, 8), "y": [5, 7, 9, 11, 13, 15, 100]}, "y ~ x"
    if name == "affairs":
        data = request.getfixturevalue("reference") / "files/affairs.csv"
        formula = "affairs ~ age + rating"
    result = fit(data, model="huber", formula=formula)
    assert result.raw == approx([3, 2] if name == "line" else [0, 0, 0], abs=1e-7)
    assert result.statistics["scale"] == 0
    assert set(column(result, "std_error")) == {None}
    assert "robust scale is 0" in str(result.notes) and "is exact" not in str(result.notes)
