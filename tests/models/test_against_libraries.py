import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.optimize import linprog
from sklearn import linear_model, metrics, preprocessing
from statsmodels.stats.outliers_influence import variance_inflation_factor

from linreg_gui import fit
from linreg_gui.inference.influence import influence
from linreg_gui.inference.penalty_path import penalty_path
from tests.samples import column, predicted, sample

CLOSE = {"rel": 1e-8, "abs": 0}
FORMS = [
    ("y ~ group + a + b", {"x": ["group", "a", "b"]}),
    ("y ~ a + I(a**2) + b + I(b**2)", {"x": ["a", "b"], "degree": 2}),
    ("y ~ 0 + a + b", {"x": ["a", "b"], "intercept": False}),
]


def matrix(data):
    return np.column_stack([data["a"], data["b"]])


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("weights", [None, "w", "1/x^2"])
@pytest.mark.parametrize(("formula", "options"), FORMS)
def test_linear_inference(formula, options, weights, robust):
    data, new = pd.DataFrame(sample()), pd.DataFrame(sample(rows=9, seed=1))
    w, new_w = ({None: 1.0, "w": d.w, "1/x^2": d.a**-2}[weights] for d in (data, new))
    model = smf.wls(formula, data, weights=w)
    theirs = model.fit(method="qr", cov_type="HC3" if robust else "nonrobust", use_t=True)
    report = fit(data, **options, weights=weights, robust=robust, level=0.9, predict=new).to_dict()
    low, high = theirs.conf_int(0.1).T.to_numpy()
    wanted = {"estimate": theirs.params, "std_error": theirs.bse, "t_value": theirs.tvalues}
    for name, values in (
        wanted | {"p_value": theirs.pvalues, "ci_low": low, "ci_high": high}
    ).items():
        assert column(report, name) == approx(list(values), **CLOSE), name
    figures = {
        "r_squared": theirs.rsquared,
        "adjusted_r_squared": theirs.rsquared_adj,
        "residual_sd": theirs.scale**0.5,
        "f_statistic": theirs.fvalue,
        "f_p_value": theirs.f_pvalue,
        "log_likelihood": theirs.llf,
        "aic": theirs.aic,
        "bic": theirs.bic,
    }
    # statsmodels' robust F test inverts the covariance of raw powers, which costs it digits.
    close = {"rel": 1e-6, "abs": 0} if robust and "degree" in options else CLOSE
    assert {name: report["statistics"][name] for name in figures} == approx(figures, **close)
    frame = theirs.get_prediction(new, weights=new_w).summary_frame(0.1).drop(columns="mean_se")
    for name, values in zip(
        ("value", "ci_low", "ci_high", "pi_low", "pi_high"), frame.T.values, strict=True
    ):
        assert column(report, name, "predictions") == approx(values, **CLOSE), name


def test_influence_inflation_and_cross_validation():
    data = sample()
    x, result = sm.add_constant(matrix(data)), fit(data, x=["a", "b"])
    theirs, ours = sm.OLS(data["y"], x).fit().get_influence(), influence(result.problem)
    assert ours.leverage == approx(theirs.hat_matrix_diag, **CLOSE)
    assert ours.cooks_distance == approx(theirs.cooks_distance[0], **CLOSE)
    assert ours.standardized == approx(theirs.resid_studentized_internal, **CLOSE)
    assert column(result, "vif")[1:] == approx([variance_inflation_factor(x, i) for i in (1, 2)])
    assert result.statistics["cv_error"] == approx(np.mean(theirs.resid_press**2) ** 0.5)


@pytest.mark.parametrize("rows", [150, 200_000])
def test_logistic(rows):
    data, new = pd.DataFrame(sample("logistic", rows)), pd.DataFrame(sample(rows=9, seed=1))
    theirs = smf.glm("y ~ group + a + b", data, family=sm.families.Binomial()).fit(tol=1e-13)
    result = fit(data, x=["group", "a", "b"], model="logistic", predict=new, threshold=0.3)
    assert column(result, "estimate") == approx(list(theirs.params), **CLOSE)
    assert column(result, "std_error") == approx(list(theirs.bse), rel=1e-7)
    assert column(result, "odds_ratio")[3] == approx(np.exp(theirs.params["a"]))
    figures = [result.statistics[name] for name in ("deviance", "null_deviance", "aic")]
    assert figures == approx([theirs.deviance, theirs.null_deviance, theirs.aic], **CLOSE)
    frame = theirs.get_prediction(new).summary_frame()
    assert column(result, "ci_low", "predictions") == approx(list(frame.mean_ci_lower), rel=1e-7)
    assert result.ranking.auc() == approx(metrics.roc_auc_score(data.y, theirs.fittedvalues))
    counts = metrics.confusion_matrix(data.y, theirs.fittedvalues >= 0.3)
    assert result.confusion.tolist() == counts.tolist()


def test_the_positive_class_can_be_text_and_can_be_switched():
    data = sample("logistic")
    words = {"a": data["a"], "y": np.where(data["y"], "yes", "no")}
    plain = fit(data, x="a", model="logistic").raw
    assert fit(words, model="logistic").raw == approx(plain)
    assert fit(words, model="logistic", positive="no").raw == approx(-plain)


@pytest.mark.parametrize("scale", ["standardized", "raw"])
@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_ridge(model, scale):
    data = sample(model)
    x = matrix(data)
    scaler = preprocessing.StandardScaler(with_std=scale == "standardized").fit(x)
    theirs = linear_model.Ridge()
    if model == "logistic":
        theirs = linear_model.LogisticRegression(tol=1e-13, solver="newton-cholesky")
    # Their default penalty of 1, on rows of weight 1/7, is λ = 7.
    theirs.fit(scaler.transform(x), data["y"], sample_weight=np.full(len(x), 1 / 7))
    result = fit(data, x=["a", "b"], model=model, ridge=7, ridge_scale=scale)
    slopes = np.ravel(theirs.coef_) / (1 if scaler.scale_ is None else scaler.scale_)
    assert result.raw[1:] == approx(slopes, **CLOSE)
    assert column(result, "p_value") == [None] * 3


def test_the_ridge_suggestion_has_the_lowest_leave_one_out_error():
    data = sample(rows=25)
    path = penalty_path(fit(data, x=["a", "b", "w"]).problem, "ridge", None, 0)
    x = preprocessing.scale(np.column_stack([matrix(data), data["w"]]))
    theirs = linear_model.RidgeCV(alphas=path.strengths).fit(x, data["y"])
    assert path.suggestion == approx(theirs.alpha_, rel=0.05)


KERNELS = {
    "gaussian": lambda u: np.exp(-(u**2) / 2),
    "tricube": lambda u: np.clip(1 - u**3, 0, 1) ** 3,
    "epanechnikov": lambda u: np.clip(1 - u**2, 0, 1),
}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("rows", [120, 20_000])
@pytest.mark.parametrize(("names", "tau"), [(["a"], 12.0), (["a", "b"], 2.0)])
def test_local_regression_is_a_direct_weighted_solve(names, tau, rows, kernel):
    data, new = sample(rows=rows), sample(rows=5, seed=2)
    x, points = (np.column_stack([d[name] for name in names]) for d in (data, new))
    scales = x.std(axis=0) if len(names) > 1 else 1
    wanted = []
    for point in points:
        weights = KERNELS[kernel](np.linalg.norm((x - point) / scales, axis=1) / tau) * data["w"]
        wanted.append(sm.WLS(data["y"], sm.add_constant(x - point), weights).fit().params[0])
    result = fit(
        data, x=names, model="local", kernel=kernel, bandwidth=tau, weights="w", predict=new
    )
    assert predicted(result)["value"] == approx(wanted, **CLOSE)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("tau", [0.03, 0.5, 20])
def test_the_binned_curve_is_within_a_pixel(kernel, tau):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 50_000)
    y = np.sin(2 * x) + random.normal(0, 0.3, len(x))
    smoother = fit({"x": x, "y": y}, model="local", bandwidth=tau).problem.smoother
    grid = smoother.place({"x": np.linspace(0, 10, 60)})
    quick, exact = (
        way(grid, kernel, tau, variance=False).value for way in (smoother.quick, smoother.exact)
    )
    assert np.abs(quick - exact).max() < np.ptp(y) / 1000


def test_x_from_y_has_the_interval_in_which_the_band_covers_y():
    data = sample()
    (found,) = fit(data, x="a", inverse=0.7).to_dict()["inverse"]
    theirs = sm.OLS(data["y"], sm.add_constant(data["a"])).fit()
    points = [[1, found[name]] for name in ("x", "low", "high")]
    frame = theirs.get_prediction(points).summary_frame()
    assert [frame["mean"][0], frame.obs_ci_upper[1], frame.obs_ci_lower[2]] == approx([0.7] * 3)


def test_extrapolation_and_unknown_levels_are_flagged():
    new = {"a": [50, 500, 50], "group": ["west", "west", "east"]}
    result = fit(sample(), x=["a", "group"], predict=new)
    assert column(result, "extrapolated", "predictions") == [False, True, False]
    assert column(result, "value", "predictions")[2] is None


@pytest.mark.parametrize("seed", range(5))
def test_separation_agrees_with_a_linear_program(seed):
    """The classes are separated if some direction harms no row's margin and helps one."""
    random, verdicts = np.random.default_rng(seed), set()
    for _ in range(40):
        x = random.integers(-3, 4, (random.integers(6, 40), 2))
        y = x @ [2, -1] + random.choice([0.01, 1, 3]) * random.normal(size=len(x)) > 0
        if y.all() or not y.any():
            continue
        signed = sm.add_constant(x) * (2 * y[:, None] - 1)
        best = linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1))
        data = {"a": x[:, 0], "b": x[:, 1], "y": y, "w": random.lognormal(size=len(y))}
        separated = fit(data, model="logistic", weights="w").status == "separated"
        assert separated == (best.fun < -1e-7)
        verdicts.add(separated)
    assert verdicts == {True, False}


@pytest.mark.parametrize("collinear", [False, True])
@pytest.mark.parametrize("outcomes", [(1, 1, 1), (1, 1, 0), (0, 1, 0)])
def test_a_category_that_the_subsample_misses(outcomes, collinear):
    data, rare = sample("logistic", 160_000), np.zeros(160_000)
    rare[1:4], data["y"][1:4] = 1, outcomes
    result = fit(
        data | {"rare": rare, "twin": data["a"]},
        x=["a", "rare", *["twin"] * collinear],
        model="logistic",
    )
    if all(outcomes):
        assert result.status == "separated"
    else:
        x = sm.add_constant(np.column_stack([data["a"], rare]))
        assert result.raw[:3] == approx(sm.Logit(data["y"], x).fit(disp=0).params, rel=1e-7)
