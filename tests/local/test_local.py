"""Local fits against one weighted least-squares solve for each point."""

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.models.local import bandwidth
from linreg_gui.models.local import smoother as smoothing
from linreg_gui.models.local.scores import scores
from tests.samples import predicted

KERNELS = {
    "gaussian": lambda u: np.exp(-(u**2) / 2),
    "tricube": lambda u: np.clip(1 - u**3, 0, 1) ** 3,
    "epanechnikov": lambda u: np.clip(1 - u**2, 0, 1),
}


def shares(x, point, kernel, tau, weights=1.0):
    """What each row's y contributes to the value at a point. `x` is rows × predictors."""
    offsets = (x - point) / (x.std(axis=0) if x.shape[1] > 1 else 1)
    root = np.sqrt(KERNELS[kernel](np.linalg.norm(offsets, axis=1) / tau) * weights)
    return np.linalg.pinv(np.c_[np.ones(len(x)), offsets] * root[:, None])[0] * root


def local(x, y, weights=None, **options):
    data = {f"x{index}": column for index, column in enumerate(x.T)}
    more = {} if weights is None else {"w": weights}
    return fit(
        {**data, **more, "y": y},
        y="y",
        x=list(data),
        model="local",
        weights="w" if more else None,
        **options,
    )


def smoother_of(x, y, weights=None):
    return smoothing.Smoother(local(x, y, weights, bandwidth=1).problem.design)


SHAPES = {
    "lognormal": lambda random, rows: random.lognormal(0, 1, rows),
    "clusters": lambda random, rows: (
        random.choice([0, 0.9, 3], rows) + random.normal(0, 0.02, rows)
    ),
    "heavy tails": lambda random, rows: random.standard_t(1.5, rows),
    "rounded years": lambda random, rows: 2000 + random.exponential(2, rows).round(3),
}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("tau", [0.05, 0.9, 8])
def test_fitted_values_are_within_a_thousandth_of_the_range(kernel, shape, tau):
    random = np.random.default_rng(1)
    x = SHAPES[shape](random, 3000)[:, None]
    y = np.sin(2 * x[:, 0]) + 0.3 * random.standard_t(3, len(x))
    smoother = smoother_of(x, y)
    found = smoother.at_rows(kernel, tau)
    exact = smoother.exact(smoother.x, kernel, tau, variance=False)
    assert np.abs(found.value - exact.value).max() < np.ptp(y) / 1000
    assert found.leverage == approx(exact.leverage, rel=0.01)
    assert np.sum((y - found.value) ** 2) == approx(np.sum((y - exact.value) ** 2), rel=1e-3)
    rows = [*np.argsort(x[:, 0])[-10:], *range(10)]
    direct = [shares(x, x[row], kernel, tau) @ y for row in rows]
    assert exact.value[rows] == approx(direct, abs=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("predictors", "tau"), [(1, 0.3), (1, 4), (3, 1.2)])
def test_values_and_variances_at_new_points(kernel, predictors, tau):
    random = np.random.default_rng(2)
    x, w = random.normal(size=(30_000, predictors)), random.uniform(0.2, 3, 30_000)
    y = np.sin(3 * x).sum(axis=1) + random.normal(size=len(x))
    points = random.uniform(-1.5, 1.5, (6, predictors))
    smoother = smoother_of(x, y, w)
    placed = smoother.place({f"x{index}": column for index, column in enumerate(points.T)})
    found = smoother.exact(placed, kernel, tau, variance=True)
    direct = np.array([shares(x, point, kernel, tau, w) for point in points])
    assert found.value == approx(direct @ y, abs=1e-9)
    assert found.variance == approx(direct**2 @ (1 / w), rel=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("predictors", [1, 2])
def test_scores_leave_out_the_rows_that_share_an_x_together(kernel, predictors):
    random = np.random.default_rng(3)
    x = random.uniform(0, 4, (70, predictors))[random.integers(0, 70, 200)]
    x[-2:] = 5.2
    y, w = np.sin(x).sum(axis=1) + random.normal(0, 0.2, 200), random.uniform(0.5, 2, 200)
    tau = 0.45 if kernel == "gaussian" else 3.4
    hat = np.array([shares(x, point, kernel, tau, w) for point in x])
    unseen = [shares(x, point, kernel, tau, w * (x != point).any(axis=1)) @ y for point in x]
    found = scores(smoother_of(x, y, w), kernel, tau)
    squares = w @ (y - hat @ y) ** 2
    assert found.r_squared == approx(1 - squares / (w @ (y - np.average(y, weights=w)) ** 2))
    assert found.effective_terms == approx(hat.trace())
    assert found.residual_sd == approx((squares / (200 - hat.trace())) ** 0.5)
    assert found.cv_error == approx(np.average((y - unseen) ** 2, weights=w) ** 0.5)


@pytest.mark.parametrize("tau", [0.12, 0.4])
def test_a_predictor_with_two_values_and_isolated_rows(tau):
    random = np.random.default_rng(4)
    x = np.c_[random.integers(0, 2, 900), random.lognormal(0, 0.7, 900), random.normal(size=900)]
    y = x @ [1, 2, 3] + random.normal(size=900)
    found = smoother_of(x, y).at_rows("gaussian", tau).value
    assert found == approx([shares(x, point, "gaussian", tau) @ y for point in x], abs=1e-6)


def test_a_weekly_pattern_does_not_fall_into_step_with_the_scores():
    random = np.random.default_rng(5)
    day = np.arange(2800)
    x = np.c_[day, random.normal(size=len(day))]
    y = 0.5 * x[:, 1] + 3 * (day % 7 < 2) + random.normal(0, 0.5, len(day))
    result = local(x, y, predict={"x0": x[:, 0], "x1": x[:, 1]})
    new = predicted(result)
    assert result.statistics["r_squared"] == approx(1 - np.mean((y - new["value"]) ** 2) / y.var())
    assert np.mean((new["pi_low"] < y) & (y < new["pi_high"])) > 0.93


def test_repeating_triples_are_scored_on_all_rows():
    random = np.random.default_rng(6)
    x = np.linspace(0, 10, 60_000)
    y = np.sin(x) + np.tile([0, 1.5, 3], 20_000) + random.normal(0, 0.3, len(x))
    truth = 1 - np.var(y - np.sin(x)) / y.var()
    assert local(x[:, None], y).statistics["r_squared"] == approx(truth, abs=1e-3)


def test_duplicated_standards_give_a_smooth_rising_curve(reference):
    options = {"y": "density", "x": "conc", "model": "local", "predict": {"conc": [7.56]}}
    result = fit(reference / "files" / "dnase.csv", **options)
    assert 1.42 < predicted(result)["value"][0] < 1.48
    assert (np.diff([row["value"] for row in result.to_dict()["curve"]]) > 0).all()


def test_the_suggested_bandwidth_is_the_lowest_point_of_the_error_curve():
    random = np.random.default_rng(7)
    x = random.uniform(0, 10, (150, 1))
    y = np.sin(x[:, 0]) + random.normal(0, 0.3, 150)
    smoother = smoother_of(x, y)
    curve = bandwidth.validation_curve(smoother, "gaussian")
    best = curve.validated.argmin()
    assert local(x, y).settings.bandwidth == curve.bandwidths[best]
    hat = np.array([shares(x, point, "gaussian", curve.bandwidths[best]) for point in x])
    residuals = y - hat @ y
    assert curve.training[best] == approx(np.mean(residuals**2) ** 0.5)
    assert curve.validated[best] == approx(np.mean((residuals / (1 - hat.diagonal())) ** 2) ** 0.5)
    assert (np.diff(curve.training) > 0).all()


def test_held_out_rows_take_no_part_in_the_bandwidth_or_the_scores():
    random = np.random.default_rng(9)
    x = random.uniform(0, 10, (200, 2))
    y, kept = np.sin(x[:, 0]) + random.normal(0, 0.3, 200), x[:, 1] <= 7
    with_others, alone = local(x, np.where(kept, y, 50), holdout="x1 > 7"), local(x[kept], y[kept])
    for key in ("bandwidth", "r_squared", "cv_error"):
        assert with_others.statistics[key] == approx(alone.statistics[key])


@pytest.mark.parametrize("seed", range(3))
def test_racing_chooses_the_bandwidth_that_all_rows_would(monkeypatch, seed):
    random = np.random.default_rng(seed)
    x = random.standard_t(5, size=(1200, 2))
    y = np.sin(x).sum(axis=1) + random.normal(0, 0.5, len(x))
    curve = bandwidth.validation_curve(smoother_of(x, y), "gaussian")
    monkeypatch.setattr(bandwidth, "FIRST_ROUND", 200)
    result = local(x, y)
    assert result.settings.bandwidth == curve.bandwidths[curve.validated.argmin()]
    assert result.statistics["cv_error"] == approx(curve.validated.min())


def test_past_the_limit_statistics_are_absent_and_never_sampled(monkeypatch):
    monkeypatch.setattr(smoothing, "MAX_POINT_FITS", 200)
    x = np.random.default_rng(8).normal(size=(729, 2))
    result = local(x, x.sum(axis=1), holdout="x0 > 2")
    assert result.statistics["r_squared"] is result.statistics["cv_error"] is None
    assert result.statistics["holdout_error"] == approx(0, abs=1e-9)
    assert result.settings.bandwidth == approx(len(result.problem.design) ** (-1 / 6), abs=0.005)
    assert any("Scott's rule" in note for note in result.notes)


def test_the_leverages_can_be_read_again():
    x = np.linspace(0, 1, 20)[:, None]
    problem = local(x, np.sin(5 * x[:, 0]), bandwidth=0.2).problem
    expected = [shares(x, point, "gaussian", 0.2)[row] for row, point in enumerate(x)]
    for sampled in (False, False, True):
        assert problem.leverages(sampled=sampled)[1] == approx(expected)
