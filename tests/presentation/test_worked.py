"""The numbers of the Step view, against calculations by hand and with numpy."""

import re
from html import unescape

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from linreg_gui.models.catalogue import MODELS
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.presentation.mathematics import Formula, typeset, with_maths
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


def words(html):
    """The text that is left once the formulas are typeset."""
    return plain("".join(each for each in typeset(html) if isinstance(each, str)))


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
    bodies = re.findall(r"\\begin{bmatrix}(.*?)\\end{bmatrix}", plain(html))
    rows = [[row for row in body.split(r"\\") if "dots" not in row] for body in bodies]
    return [np.squeeze([[float(n.strip(" {}\\;")) for n in r.split("&")] for r in m]) for m in rows]


def test_a_step_of_the_hand_calculation():
    html = shown(HOUSES, "step", 1, **RAW, alpha=1e-8)
    assert r"\theta^{(1)} = \theta^{(0)} + \alpha \, d" in html
    assert by_label(html)[r"$\theta^{(1)}$"] == approx([0.99991346, 0.8044132])


def test_the_loss_row_by_row_and_the_likelihood():
    html = shown(BASE, "model", standardize=False, start=(1, 1))
    rows = by_label(html)
    assert rows["row 2"] == [1, 3, 2, 0.5]
    assert (rows["sum"], rows[r"$J(\theta)$"]) == ([2], [0.4])
    likelihood = stats.norm.logpdf(BASE["y"], np.arange(1, 6), (4 / 5) ** 0.5).sum()
    html = shown(BASE, "likelihood", standardize=False, start=(1, 1))
    assert f"now −{-likelihood:.5g}" in plain(html)
    assert f"most likely σ for this fit is {(4 / 5) ** 0.5:.5g}." in plain(html)


def test_the_likelihood_uses_a_known_sigma():
    data = {**BASE, "u": [0.1, 0.5, 1, 2, 4]}
    text = plain(shown(data, "likelihood", y="y", sigma="u", standardize=False, start=(1, 1)))
    likelihood = stats.norm.logpdf(BASE["y"], np.arange(1, 6), data["u"]).sum()
    assert f"now −{-likelihood:.5g}" in text and "most likely" not in text


def test_the_sigmoid_and_the_kernel():
    data = {"x": BASE["x"], "y": [0, 1, 0, 1, 1]}
    html = shown(data, "model", model="logistic", standardize=False, start=(-1, 1))
    assert r"h_\theta(x) = g(\theta^T x)" in html and r"g(z) = \frac{1}{1 + e^{-z}}" in html
    assert by_label(html)["row 3"] == approx([2, 0, 1, 0.73106, np.log(1 + np.e)], 1e-4)
    html = shown(BASE, "model", model="local", bandwidth=2, query=1, standardize=False)
    assert r"\exp(-u^2 / 2)" in plain(html)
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
    assert rows[r"$\nabla J(\theta^{(0)})$"] == approx(total / data["w"].sum(), 1e-4)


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
    assert r"\theta = (X^T X + \lambda I)^{-1} X^T y" in " ".join(html.split())
    assert products.tolist() == [[5, 0], [0, 7]]
    assert right == approx([15, 8 / 2**0.5], 1e-4)
    assert theta == approx([3, 8 / 2**0.5 / 7], 1e-4)


def test_why_newton_was_overruled_where_the_loss_is_flat():
    options = {"model": "logistic", "solver": "modified-newton", "x": ["a"], "standardize": False}
    assert "not used" not in shown(sample("logistic"), "step", 1, **options)
    assert "predicts a decrease" in shown(sample("logistic"), "step", 1, start=(30, 0), **options)


@pytest.mark.parametrize("case", CASES)
def test_the_rows_add_up_to_the_solvers_own_loss_and_gradient(case):
    few = {name: values[:60] for name, values in DATA.items()}
    options = {**CASES[case], "solver": "proximal" if "lasso" in CASES[case] else "gradient"}
    study = forward(open_source(few, options, watch=True), 2)
    pages = {topic: worked(study, topic) for topic in topics_for(study.problem)}
    assert not re.search(r"\bnan\b|>–<|&#<", "".join(pages.values()))
    assert "$" not in words("".join(pages.values()))
    formulas = [each for each in typeset("".join(pages.values())) if isinstance(each, Formula)]
    assert all(f.ascent + f.descent < 5 for f in formulas if "bmatrix" not in f.source)
    assert by_label(pages["model"])[r"$J(\theta)$"] == approx([study.result.loss], 1e-4)
    gradient = by_label(pages["gradient"])[r"$\nabla J(\theta^{(2)})$"]
    assert gradient == approx(study.state.gradient[: len(gradient)], rel=1e-4, abs=1e-9)


def test_names_stay_text():
    name = "<math>$x$</math>"
    data = {name: BASE["x"], "y": BASE["y"]}
    for topic in ("step", "model", "gradient", "equation"):
        assert name in words(shown(data, topic))


def test_why_newton_was_overruled_on_a_curve():
    x, k = np.arange(1.0, 7), 1.7
    data = {"x": x, "y": np.sin(x)}
    options = {"model": "curve", "formula": "y ~ sin(k*x)", "standardize": False, "loss": "sum"}
    html = shown(data, "step", 1, solver="modified-newton", start={"k": k}, **options)
    curvature = (x**2 * (np.cos(k * x) ** 2 - (np.sin(k * x) - data["y"]) * np.sin(k * x))).sum()
    assert curvature < 0
    assert f"are −{-curvature:.4g}. Newton’s direction was not used. A negative" in plain(html)


def test_a_singular_matrix_is_shown_with_every_column():
    data = {**BASE, "twice": [0, 2, 4, 6, 8]}
    html = shown(data, "equation", y="y", x=["x", "twice"])
    assert matrices(html)[0].tolist() == [[5, 10, 20], [10, 30, 60], [20, 60, 120]]
    assert "singular" in html and "left out below: twice." in html
    html = shown(data, "equation", y="y", x=["x", "twice"], ridge=1, ridge_scale="raw")
    assert matrices(html)[2].tolist() == [[5, 10, 20], [10, 31, 60], [20, 60, 121]]
    assert "singular" not in html


def evaluated(latex, **values):
    """The value of one of the families' formulas, by a translation to Python."""
    text = re.sub(r"\\left|\\right|\\,", "", latex).replace("y!", "Gamma(y + 1)")
    text = re.sub(r"\\frac", "frac", text).replace("\\", " ").replace("}{", ",")
    text = re.sub(r"log +(mu|frac{.*?})", r"log(\1)", text).replace("{", "(").replace("}", ")")
    text = re.sub(r"([\w)])\s+(?=[\w(])", r"\1*", text).replace("2*pi", "2 * pi").replace("^", "**")
    known = {"frac": np.divide, "Gamma": special.gamma, "e": np.e, "pi": np.pi}
    return eval(text, known | {"log": np.log, "exp": np.exp, "sqrt": np.sqrt} | values)


DENSITIES = {
    "linear": lambda y, mu: stats.norm.pdf(y, mu, 1.5),
    "logistic": stats.bernoulli.pmf,
    "poisson": stats.poisson.pmf,
    "gamma": lambda y, mu: stats.gamma.pdf(y, 2.5, scale=mu / 2.5),
    "negative-binomial": lambda y, mu: stats.nbinom.pmf(y, 2.5, 2.5 / (2.5 + mu)),
}


@pytest.mark.parametrize("model", DENSITIES)
def test_a_familys_formulas_are_its_loss_and_scipys_density(model):
    family, z = MODELS[model].family, np.array([-0.7, 0.4])
    family = type(family)(2.5) if model == "negative-binomial" else family
    y = np.array([0.0, 1] if model == "logistic" else [3.0, 1])
    values = {"y": y, "mu": family.mean(z), "k": 2.5, "sigma": 1.5}
    formulas = family.formula, family.slope_formula, family.curvature_formula or "1"
    for formula, wanted in zip(formulas, family.derivatives(z, y), strict=True):
        assert wanted == approx(evaluated(formula, **values))
    assert evaluated(family.density_formula, **values) == approx(DENSITIES[model](y, values["mu"]))


def test_every_rule_and_every_familys_formula_can_be_typeset():
    texts = [entry.rule for entry in (*SOLVERS.values(), *SEARCHES.values())]
    for family in (model.family for model in MODELS.values()):
        formulas = (getattr(family, name) for name in dir(family) if name.endswith("formula"))
        texts += [family.symbols, *(f"${each}$" for each in formulas if each)]
    assert "$" not in words(with_maths(" ".join(texts)))


@pytest.mark.parametrize(
    "text",
    [
        "costs $5 and $6",
        "$5/$6",
        r"$\frac{1}$",
        r"$\nosuch x$",
        "$x^$",
        "$中$",
        "a $ b $ c",
        "<b>$",
    ],
)
def test_what_is_no_formula_is_shown_as_typed(text):
    assert unescape("".join(typeset(with_maths(text)))) == text


def test_formulas_are_found_among_text():
    before, inline, between, full, after = typeset(with_maths(r"\$1 $\frac12$ < $$\frac12$$."))
    assert (before, between, after) == ("$1 ", " &lt; ", ".")
    assert isinstance(inline, Formula) and full.ascent > inline.ascent > inline.descent > 0


def test_a_curve_s_equation_is_typeset():
    options = {"model": "curve", "formula": "y ~ top_rate*x/(K + x) + 1"}
    pieces = typeset(shown(BASE, "model", **options))
    sources = [each.source for each in pieces if isinstance(each, Formula)]
    assert sources[1:3] == [r"$$\dfrac{top\_rate{\cdot}x}{K+x}$$", r"$${+}\;1$$"]
