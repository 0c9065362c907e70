"""The numbers of the Step view, against calculations by hand and with numpy."""

import re
from html import unescape

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from linreg_gui.presentation.worked.topics import topics_for, worked
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import forward
from tests.export.test_every_model import CASES, DATA
from tests.samples import HOUSES, RAW, sample

BASE = {"x": [0, 1, 2, 3, 4], "y": [1, 3, 2, 5, 4]}


def shown(data, topic, steps=0, **options):
    study = open_source(data, options, watch=True)
    return worked(forward(study, steps) if steps else study, topic)


def plain(html):
    return unescape(re.sub("<[^>]*>", "", html))


def cells(html):
    """Each row of the innermost tables, with numbers as floats."""
    rows = re.findall(r"<tr>((?:(?!<tr>).)*?)</tr>", html)
    texts = [[plain(each) for each in re.findall("<td.*?</td>", row)] for row in rows]
    number = re.compile(r"−?[\d.]+(e-?\d+)?")
    return [
        [float(t.replace("−", "-")) if number.fullmatch(t) else t for t in row if t]
        for row in texts
    ]


def by_label(html):
    return {row[0]: row[1:] for row in cells(html)}


def matrices(html):
    inner = re.findall(r"<table[^>]*collapse.*?</table>", html)
    return [np.squeeze([row for row in cells(each) if "⋮" not in row]) for each in inner]


def test_a_step_of_the_hand_calculation():
    html = shown(HOUSES, "step", 1, **RAW, alpha=1e-8)
    assert "<i>θ</i><sup>(1)</sup> = <i>θ</i><sup>(0)</sup> +" in html
    assert by_label(html)["θ(1)"] == approx([0.99991346, 0.8044132])


def test_the_loss_row_by_row_and_the_likelihood():
    html = shown(BASE, "model", standardize=False, start=(1, 1))
    rows = by_label(html)
    assert rows["row 2"] == [1, 3, 2, 0.5]
    assert (rows["sum"], rows["J(θ)"]) == ([2], [0.4])
    likelihood = norm.logpdf(BASE["y"], np.arange(1, 6), (4 / 5) ** 0.5).sum()
    assert f"now −{-likelihood:.5g}" in plain(html)


def test_the_sigmoid_and_the_kernel():
    data = {"x": BASE["x"], "y": [0, 1, 0, 1, 1]}
    html = shown(data, "model", model="logistic", standardize=False, start=(-1, 1))
    assert "1 / (1 + exp(−h))" in plain(html)
    assert by_label(html)["row 3"] == approx([2, 0, 1, 0.73106, np.log(1 + np.e)], 1e-4)
    html = shown(BASE, "model", model="local", bandwidth=2, query=1, standardize=False)
    assert "exp(−u²/2)" in plain(html)
    assert by_label(html)["row 4"][-2:] == approx([np.exp(-0.5), np.exp(-0.5) * 12.5], 1e-4)


@pytest.mark.parametrize("ridge", [0, 3.0])
def test_the_gradient_row_by_row(ridge):
    data, theta = sample(), np.array([1, 0.1, -2])
    options = {"x": ["a", "b"], "weights": "w", "ridge": ridge, "ridge_scale": "raw"}
    rows = by_label(shown(data, "gradient", standardize=False, start=tuple(theta), **options))
    x = np.column_stack([np.ones(120), data["a"], data["b"]])
    parts = (data["w"] * (x @ theta - data["y"]))[:, None] * x
    assert rows["row 3"][1:] == approx(parts[2], 1e-4)
    assert rows["114 more rows"] == approx(parts[6:].sum(axis=0), 1e-4)
    total = parts.sum(axis=0) + ridge * theta * [0, 1, 1]
    assert rows["∇J(θ(0))"] == approx(total / data["w"].sum(), 1e-4)


def test_the_hessian_and_its_eigenvalues():
    html = shown(BASE, "hessian", standardize=False, loss="sum")
    assert matrices(html)[0].tolist() == [[5, 10], [10, 30]]
    low, high = 17.5 - 16.0078, 17.5 + 16.0078
    assert f"eigenvalues are {low:.4g}, {high:.4g}" in plain(html)


def test_the_normal_equation():
    x, y, products, right, inverse, _, theta = matrices(shown(BASE, "equation"))
    assert (x.T.tolist(), y.tolist()) == ([[1] * 5, BASE["x"]], BASE["y"])
    assert (products.tolist(), right.tolist()) == ([[5, 10], [10, 30]], [15, 38])
    assert (inverse.tolist(), theta.tolist()) == ([[0.6, -0.2], [-0.2, 0.1]], [1.4, 0.8])


def test_the_normal_equation_with_a_ridge_penalty():
    html = shown(BASE, "equation", ridge=2)
    _, _, products, right, _, _, theta = matrices(html)
    assert "θ = (XTX + λ I)⁻¹ XTy" in plain(html)
    assert products.tolist() == [[5, 0], [0, 7]]
    assert right == approx([15, 8 / 2**0.5], 1e-4)
    assert theta == approx([3, 8 / 2**0.5 / 7], 1e-4)


def test_why_newton_was_overruled_where_the_loss_is_flat():
    options = {"model": "logistic", "solver": "modified-newton", "x": ["a"], "standardize": False}
    assert "overruled" not in shown(sample("logistic"), "step", 1, **options)
    assert "promises a fall" in shown(sample("logistic"), "step", 1, start=(30, 0), **options)


@pytest.mark.parametrize("case", CASES)
def test_the_rows_add_up_to_the_solvers_own_loss_and_gradient(case):
    few = {name: values[:60] for name, values in DATA.items()}
    options = {**CASES[case], "solver": "proximal" if "lasso" in CASES[case] else "gradient"}
    study = forward(open_source(few, options, watch=True), 2)
    pages = {topic: worked(study, topic) for topic in topics_for(study.problem)}
    assert not re.search(r"\bnan\b|>–<|&#<", "".join(pages.values()))
    assert by_label(pages["model"])["J(θ)"] == approx([study.result.loss], 1e-4)
    gradient = by_label(pages["gradient"])["∇J(θ(2))"]
    assert gradient == approx(study.state.gradient[: len(gradient)], rel=1e-4, abs=1e-9)


def test_names_stay_text():
    data = {"<b>x</b>": BASE["x"], "y": BASE["y"]}
    for topic in ("step", "model", "gradient", "equation"):
        assert "<b>x</b>" in plain(shown(data, topic))


def test_why_newton_was_overruled_on_a_curve():
    x, k = np.arange(1.0, 7), 1.7
    data = {"x": x, "y": np.sin(x)}
    options = {"model": "curve", "formula": "y ~ sin(k*x)", "standardize": False, "loss": "sum"}
    html = shown(data, "step", 1, solver="modified-newton", start={"k": k}, **options)
    curvature = (x**2 * (np.cos(k * x) ** 2 - (np.sin(k * x) - data["y"]) * np.sin(k * x))).sum()
    assert curvature < 0
    assert f"are −{-curvature:.4g}. Newton was overruled. A negative eigenvalue" in plain(html)
