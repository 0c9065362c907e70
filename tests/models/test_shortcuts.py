"""The quicker routes that large or awkward data takes give the answers of independent methods."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, special

from linreg_gui import fit
from linreg_gui.core import passes
from linreg_gui.core.sampling import sample_rows
from linreg_gui.inference import restriction
from linreg_gui.linalg import factor, triangular
from linreg_gui.models import glm, minimise, separation


def table(x, y, **others):
    return {f"x{index}": column for index, column in enumerate(x.T)} | others | {"y": y}


def errors(result):
    return [row["std_error"] for row in result.coefficients]


def by_qr(x, y):
    """Least squares with its standard errors, by Householder's QR of the dense matrix."""
    q, r = np.linalg.qr(x)
    best = linalg.solve_triangular(r, q.T @ y)
    variance = ((y - x @ best) ** 2).sum() / (len(y) - len(r))
    return best, np.linalg.norm(linalg.inv(r), axis=1) * variance**0.5


@pytest.mark.parametrize("size", [1, 64, 65, 150])
def test_triangular_routines(size):
    random = np.random.default_rng(size)
    x, target = random.normal(size=(3 * size, size)), random.normal(size=size)
    upper = triangular.cholesky(x.T @ x)
    assert triangular.is_upper(upper)
    assert triangular.is_upper(upper.T) == (size == 1)
    assert np.allclose(triangular.upper_inverse(upper), linalg.inv(upper))
    assert np.allclose(triangular.cholesky_solve(upper, target), linalg.solve(x.T @ x, target))
    largest = triangular.largest_eigenvalue(lambda v: x.T @ (x @ v), size)
    assert 0.5 < largest / linalg.eigvalsh(x.T @ x)[-1] < 1 + 1e-12


@pytest.mark.parametrize(("before", "after"), [(1, 0), (4, 3)])
def test_a_diagonal_part_changes_neither_the_factor_nor_its_inverse(before, after):
    random = np.random.default_rng(0)
    others = 1 + random.normal(size=(900, before + after + 1))
    x = np.hstack((others[:, :before], np.eye(151)[np.arange(900) % 151, 1:], others[:, before:]))
    triangle, inverse = triangular.gram_triangle(x.T @ x, slice(before, before + 150))
    np.testing.assert_allclose(triangle, expected := linalg.cholesky(x.T @ x), atol=1e-12)
    np.testing.assert_allclose(inverse, linalg.inv(expected[:-1, :-1]), atol=1e-13)


@pytest.mark.parametrize(("before", "after"), [(1, 1), (4, 3)])
def test_qr_around_a_diagonal_part(before, after):
    """Level 150 has no row, and levels 50 to 99 have a row in both parts."""
    random = np.random.default_rng(0)
    levels = np.r_[[0] * 9, 1:100, [0] * 9, 50:150]
    others = random.normal(size=(len(levels), before + after))
    diagonal = np.eye(151)[levels, 1:] * random.normal(size=(len(levels), 1))
    x = np.hstack((others[:, :before], diagonal, others[:, before:]))
    found = triangular.qr_around_diagonal(np.split(x, [108]), len(x.T), slice(before, before + 150))
    assert triangular.is_upper(found)
    np.testing.assert_allclose(found.T @ found, x.T @ x, atol=1e-12)


@pytest.mark.parametrize("rows", [499, 500, 1234])
@pytest.mark.parametrize("terms", [1, 5, 37])
def test_products_in_stacks(rows, terms):
    random = np.random.default_rng(0)
    block, values = random.normal(size=(terms, rows + 9))[:, 9:], random.normal(size=(3, rows))
    mixing = random.normal(size=(3, terms))
    np.testing.assert_allclose(passes.combinations_of(mixing, block), mixing @ block, atol=1e-12)
    np.testing.assert_allclose(passes.inner_products(values, block), values @ block.T, atol=1e-11)
    np.testing.assert_allclose(passes.cross_products(block), block @ block.T, atol=1e-11)


def test_the_square_of_a_large_triangle():
    root = np.triu(np.random.default_rng(0).normal(size=(300, 300)))
    np.testing.assert_allclose(triangular.outer_square(root), root @ root.T, atol=1e-12)


@pytest.mark.parametrize("noise", [1, 1e-7])
def test_correlated_columns_keep_their_digits_without_householder(noise, monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(12_000, 1)) + 3e-4 * random.normal(size=(12_000, 9))
    y = x @ np.arange(1, 10) + noise * random.normal(size=len(x))
    monkeypatch.delattr(factor, "_by_qr")
    result, (best, expected) = fit(table(x, y), y="y"), by_qr(sm.add_constant(x), y)
    np.testing.assert_allclose(result.raw, best, rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(errors(result), expected, rtol=1e-11 if noise == 1 else 1e-7)


@pytest.mark.parametrize("condition", [1e2, 1e5, 3e6, 8e6, 1e9])
def test_collinear_columns_cost_newtons_method_no_digits(condition):
    """The reference is statsmodels on orthonormal columns, where the Hessian loses nothing."""
    random = np.random.default_rng(1)
    x = random.normal(size=(5000, 8))
    y = random.poisson(np.exp(x[:, :4] @ [2.1, 1.4, -1.75, 1.05]))
    x[:, 1] = x[:, 0] + 2 * x[:, 1] / condition**0.5
    q, r = np.linalg.qr(sm.add_constant(x))
    peer = sm.Poisson(y, q).fit(sm.GLM(y, q, sm.families.Poisson()).fit().params, disp=False)
    expected = np.linalg.norm(linalg.solve(r, np.linalg.cholesky(peer.cov_params())), axis=1)
    result = fit(table(x, y), y="y", model="poisson")
    np.testing.assert_allclose(result.raw, linalg.solve(r, peer.params), rtol=1e-10, atol=1e-11)
    np.testing.assert_allclose(errors(result), expected, rtol=5e-10)


@pytest.mark.parametrize("baseline_rows", [1, 40])
def test_hundreds_of_levels(baseline_rows):
    """A baseline of one row is ill conditioned, so that the levels are eliminated first."""
    random = np.random.default_rng(1)
    codes = np.r_[np.zeros(baseline_rows, int), np.arange(6000) % 420 + 1]
    x = random.normal(size=(len(codes), 2)) + codes[:, None] / 100
    y = x @ [1, 2] + np.sin(codes) + random.normal(size=len(codes))
    result = fit(table(x, y, g=[f"g{code:03}" for code in codes]), formula="y ~ x0 + x1 + g")
    assert result.problem.factor.well_conditioned == (baseline_rows > 1)
    dense = np.column_stack((sm.add_constant(x), np.eye(421)[codes, 1:]))
    best, expected = by_qr(dense, y)
    np.testing.assert_allclose(result.raw, best, atol=1e-10)
    np.testing.assert_allclose(errors(result), expected, rtol=1e-10)
    vifs = linalg.inv(np.corrcoef(dense[:, 1:].T)).diagonal()
    np.testing.assert_allclose([row["vif"] for row in result.coefficients[1:]], vifs, rtol=1e-8)


@pytest.mark.parametrize("formula", ["y ~ x0 + g", "y ~ x0 * g", "y ~ x0 + g + h"])
def test_softmax_with_categories_stored_as_codes(formula):
    random = np.random.default_rng(2)
    x, (g, h) = random.normal(size=(3000, 1)), random.integers(0, 20, (2, 3000))
    scores = np.outer(x[:, 0] + np.sin(g), [0, 0.4, -0.4]) + random.gumbel(size=(3000, 3))
    counts = random.integers(1, 3, 3000)
    data = table(x, scores.argmax(axis=1), g=[f"g{n:02}" for n in g], h=[f"h{n:02}" for n in h])
    result = fit(data | {"n": counts}, formula=formula, model="softmax", weights="n")
    design = result.problem.design
    assert design.storage.groups
    dense = design.matrix.T.repeat(counts, axis=0)
    expected = sm.MNLogit(design.y.repeat(counts), dense).fit(disp=False, tol=1e-12)
    np.testing.assert_allclose(result.scaled.ravel(), expected.params.T.ravel(), atol=1e-8)
    slopes = [row["z_value"] for row in result.coefficients if row["term"] == "x0"]
    np.testing.assert_allclose(slopes, expected.tvalues[1], rtol=1e-6)


def test_hundreds_of_levels_with_slopes_and_an_aliased_term_over_several_blocks(monkeypatch):
    random = np.random.default_rng(1)
    codes = np.arange(9000) % 402
    x, w = random.normal(size=(len(codes), 2)), random.uniform(1, 2, len(codes))
    x[:, 1] = np.sin(codes)  # constant within each level
    y = x[:, 0] * np.cos(codes) + random.normal(size=len(codes))
    monkeypatch.setattr(passes, "BLOCK_CELLS", 0)
    data = table(x, y, g=[f"g{code:03}" for code in codes], w=w)
    result = fit(data, formula="y ~ x1 + g * x0", weights="w")
    squares = 0
    for code in range(402):
        own = codes == code
        squares += sm.WLS(y[own], sm.add_constant(x[own, 0]), w[own]).fit().ssr
    assert result.problem.size == 804
    assert result.deviance == pytest.approx(squares, rel=1e-11)


@pytest.mark.parametrize("model", ["logistic", "poisson", "gamma"])
def test_many_coefficients_start_by_quasi_newton_steps(model):
    random = np.random.default_rng(2)
    x = random.normal(size=(1500, 70)) + 3 * random.normal(size=(1500, 1))
    mean = np.exp(x[:, 0] - x[:, 1])
    y, family = {
        "logistic": (1.0 * (random.random(1500) < mean / (1 + mean)), sm.families.Binomial()),
        "poisson": (random.poisson(mean), sm.families.Poisson()),
        "gamma": (random.gamma(3, mean), sm.families.Gamma(sm.families.links.Log())),
    }[model]
    result = fit(table(x, y), y="y", model=model)
    peer = sm.GLM(y, sm.add_constant(x), family).fit(tol=1e-11, tol_criterion="params")
    np.testing.assert_allclose(result.raw, peer.params, atol=1e-9)
    np.testing.assert_allclose(errors(result), peer.bse, rtol=1e-7)
    assert result.problem.null_deviance == pytest.approx(peer.null_deviance, rel=1e-9)


@pytest.mark.parametrize("model", ["logistic", "poisson"])
@pytest.mark.parametrize("level", [0, 7])
def test_one_level_of_zeros_is_separation_without_a_linear_programme(model, level, monkeypatch):
    random, codes = np.random.default_rng(3), np.arange(2400) % 80
    y = 1.0 * (random.random(2400) < 0.5) * (codes != level)
    data = {"g": [f"g{code}" for code in codes], "x": random.normal(size=2400), "y": y}
    monkeypatch.delattr(separation, "_recedes")
    assert fit(data, formula="y ~ x + g", model=model).problem.no_optimum


@pytest.mark.parametrize("model", ["logistic", "softmax"])
@pytest.mark.parametrize("rare", ["a", "z"])
@pytest.mark.parametrize("rows", [300, 1000, 3000, 6000])
def test_a_rare_level_that_has_only_a_rare_class_is_separation(model, rare, rows):
    """Newton's first step overshoots so far that the level's curvature is lost in rounding."""
    index = np.arange(rows)
    y = np.where(index % 150 == 0, 0, 1 + index % 2 * (model == "softmax"))
    data = {"g": [rare] + ["m"] * (rows - 1), "x": np.sin(index), "y": y}
    assert fit(data, formula="y ~ x + g", model=model).status == "separated"


@pytest.mark.parametrize("model", ["poisson", "negative-binomial"])
@pytest.mark.parametrize("counts", [(0, 0), (1, 41)])
@pytest.mark.parametrize("seed", range(4))
def test_a_sample_that_misses_a_rare_category_is_not_used(model, counts, seed, monkeypatch):
    random = np.random.default_rng(seed)
    x, rare = random.normal(size=(5000, 1)), np.zeros(5000)
    y = random.poisson(np.exp(1.5 + x[:, 0]) * random.gamma(2, 0.5, 5000))
    rows = np.delete(np.arange(5000), sample_rows(5000, 1000))[:2]
    rare[rows], y[rows] = 1, counts
    options = {"formula": "y ~ x0 + rare", "model": model}
    plain = fit(table(x, y, rare=rare), **options)
    monkeypatch.setattr(minimise, "SUBSAMPLE", 1000)
    quick = fit(table(x, y, rare=rare), **options)
    assert (quick.status == "separated") == (counts == (0, 0))
    np.testing.assert_allclose(quick.raw, plain.raw, atol=1e-8)


@pytest.mark.parametrize("seed", [3, 7])
def test_a_rare_level_in_many_rows_has_an_accurate_standard_error(seed):
    random, rows = np.random.default_rng(seed), 160_000
    x = np.column_stack((random.normal(size=rows), np.zeros(rows)))
    x[random.choice(rows, 6, replace=False), 1] = 1
    y = 1.0 * (random.random(rows) < special.expit(0.3 + x.sum(axis=1)))
    y[np.flatnonzero(x[:, 1])[:2]] = 0, 1
    expected = sm.Logit(y, sm.add_constant(x)).fit(tol=1e-13, disp=False).bse
    np.testing.assert_allclose(errors(fit(table(x, y), y="y", model="logistic")), expected, 3e-7)


@pytest.mark.parametrize("theta", [2, np.inf])
def test_the_negative_binomial_does_not_depend_on_its_sample(theta, monkeypatch):
    random = np.random.default_rng(4)
    x, time = random.normal(size=(20_000, 2)), random.uniform(1, 3, 20_000)
    mean = time * np.exp(0.4 * x[:, 0])
    y = random.poisson(mean * random.gamma(2, 0.5, len(x))) if theta == 2 else np.rint(mean)
    options = {"formula": "y ~ x0 + x1", "model": "negative-binomial", "exposure": "time"}
    plain = fit(table(x, y, time=time), **options)
    monkeypatch.setattr(minimise, "SUBSAMPLE", 4000)
    quick = fit(table(x, y, time=time), **options)
    assert quick.problem.family.theta == pytest.approx(plain.problem.family.theta, rel=1e-8)
    assert quick.problem.family.theta == pytest.approx(theta, rel=0.1)
    np.testing.assert_allclose(quick.raw, plain.raw, atol=1e-8)
    assert quick.statistics["aic"] == pytest.approx(plain.statistics["aic"], abs=1e-6)
    assert quick.deviance == pytest.approx(plain.deviance, rel=1e-8)


@pytest.mark.parametrize("theta", [0.3, 2, np.inf])
def test_the_negative_binomial_does_not_depend_on_its_quasi_newton_start(theta, monkeypatch):
    random = np.random.default_rng(8)
    x, time = random.normal(size=(2000, 70)), random.uniform(1, 3, 2000)
    mean = time * np.exp(0.4 * x[:, 0])
    y = random.poisson(random.gamma(theta, mean / theta)) if theta < np.inf else np.rint(mean)
    data = table(x, y, time=time, w=random.integers(1, 4, len(x)))
    options = {"y": "y", "x": [*data][:70], "exposure": "time", "weights": "w"}
    quick = fit(data, model="negative-binomial", **options)
    monkeypatch.setattr(glm, "MANY_COEFFICIENTS", 100)
    plain = fit(data, model="negative-binomial", **options)
    assert quick.problem.family.theta == pytest.approx(plain.problem.family.theta, rel=1e-7)
    np.testing.assert_allclose(quick.raw, plain.raw, atol=1e-9)
    np.testing.assert_allclose(errors(quick), errors(plain), rtol=1e-7)
    assert quick.statistics["aic"] == pytest.approx(plain.statistics["aic"], abs=1e-6)


def test_leaving_out_a_row_from_the_optimum_gives_the_refit(monkeypatch):
    random = np.random.default_rng(9)
    x, time, w = random.normal(size=(300, 8)), random.uniform(1, 3, 300), np.arange(300) % 3 + 1.0
    y = random.poisson(time * np.exp(x[:, 0] / 2))
    data, rows = table(x, y, time=time, w=w), np.array([0, 5])
    result = fit(data, y="y", x=[*data][:8], model="poisson", exposure="time", weights="w")
    monkeypatch.setattr(glm, "MIN_RESTART_CELLS", 0)
    for row, h in zip(rows, result.problem.predictors_without(rows, np.ones(2)), strict=True):
        options = {"exposure": time, "freq_weights": w - (np.arange(300) == row)}
        peer = sm.GLM(y, sm.add_constant(x), sm.families.Poisson(), **options).fit(tol=1e-12)
        assert h == pytest.approx(np.log(peer.mu[row]), abs=1e-7)


def test_likelihood_ratio_tests_on_large_data_have_three_digits(monkeypatch):
    random = np.random.default_rng(5)
    x = random.normal(size=(10_000, 3))
    y = 1.0 * (random.random(len(x)) < special.expit(x @ [1.5, 0.1, 0]))
    monkeypatch.setattr(restriction, "SAMPLE_ROWS", 2000)
    found = [row["statistic"] for row in fit(table(x, y), y="y", model="logistic").term_tests]
    whole, *smaller = (
        sm.Logit(y, sm.add_constant(np.delete(x, omitted, axis=1))).fit(disp=False).llf
        for omitted in ([], 0, 1, 2)
    )
    np.testing.assert_allclose(found, 2 * (whole - np.array(smaller)), rtol=5e-4)


@pytest.mark.parametrize("model", ["linear", "poisson"])
@pytest.mark.parametrize("formula", ["y ~ x0 + x1 + g", "y ~ g + x0 + x1"])
def test_the_test_and_gvif_of_a_category_of_many_levels(model, formula):
    """Both are computed from the few other coefficients. The references refit and invert."""
    random = np.random.default_rng(7)
    codes = np.arange(1600) % 80
    x = random.normal(size=(len(codes), 2)) + np.sin(codes)[:, None]
    y = random.poisson(np.exp(1 + x[:, 0] / 4 + np.cos(codes) / 5))
    result = fit(table(x, y, g=[f"g{code:02}" for code in codes]), formula=formula, model=model)
    dense = np.column_stack((sm.add_constant(x), np.eye(80)[codes, 1:]))
    family = sm.families.Gaussian() if model == "linear" else sm.families.Poisson()
    whole, smaller = (sm.GLM(y, each, family).fit(tol=1e-12) for each in (dense, dense[:, :3]))
    rise = (smaller.deviance - whole.deviance) / whole.scale
    row = next(row for row in result.term_tests if row["term"] == "g")
    assert row["df"] == 79
    assert row["statistic"] == pytest.approx(rise / 79 if model == "linear" else rise, rel=1e-8)
    v = whole.cov_params()[1:, 1:] * 100
    assert row["gvif"] == pytest.approx(
        linalg.det(v[:2, :2]) * linalg.det(v[2:, 2:]) / linalg.det(v)
    )


@pytest.mark.parametrize("model", ["linear", "logistic", "gamma", "negative-binomial"])
def test_the_coefficient_table_runs_no_tests_checks_or_cross_validation(model):
    random = np.random.default_rng(6)
    y = random.integers(1, 3 if model == "logistic" else 20, 200)
    result = fit(table(random.normal(size=(200, 2)), y), y="y", model=model)

    def cached():
        return " ".join([*vars(result.problem), *vars(result.inference)])

    costly = "term_tests", "cross_validation", "violations", "leverages"
    assert all(errors(result))
    assert not any(name in cached() for name in costly)
    result.to_dict()
    assert all(name in cached() for name in costly)
