"""NIST's certified problems, and real files, through the command."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from tests.samples import column, exact_least_squares

PROBLEMS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
PROBLEMS += [f"Wampler{n}" for n in range(1, 6)]


def digits(value, certified):
    error = abs(Fraction(value) / Fraction(certified) - 1)
    return -math.log10(error) if error else 17


@pytest.mark.parametrize("name", PROBLEMS)
def test_nist(name, reference, fit_json):
    certified = json.loads((reference / "nist" / "certified.json").read_text())[name]
    options = ["--degree", certified["degree"], *["--no-intercept"] * (not certified["intercept"])]
    report = fit_json(reference / "nist" / f"{name}.csv", *options)
    for found, wanted in zip(column(report, "estimate"), certified["coefficients"], strict=True):
        assert digits(found, wanted) >= 13
    for found, wanted in zip(
        column(report, "std_error"), certified["standard_errors"], strict=True
    ):
        assert digits(found, wanted) >= 10 if float(wanted) else found < 1e-10
    assert report["statistics"]["r_squared"] == approx(float(certified["r_squared"]), rel=1e-10)
    assert report["statistics"]["r_squared_kind"] == certified["r_squared_kind"]


@pytest.mark.parametrize("index", range(12))
def test_real_files(index, reference, fit_json):
    wanted = json.loads((reference / "files" / "expected.json").read_text("utf-8"))[index]
    path = reference / "files" / wanted["file"]
    report = fit_json(path, "--model", wanted["model"], "--y", wanted["y"], "--x", *wanted["x"])
    terms = column(report, "term")
    assert dict(zip(terms, column(report, "estimate"), strict=True)) == approx(
        wanted["estimates"], 1e-8
    )
    assert dict(zip(terms, column(report, "std_error"), strict=True)) == approx(
        wanted["std_errors"], 1e-8
    )
    assert [report[n] for n in ("rows_used", "rows_left_out")] == [
        wanted["rows_used"],
        wanted["rows_left_out"],
    ]


@pytest.mark.parametrize("seed", range(12))
def test_awkward_polynomials_agree_with_exact_fractions(seed):
    random = np.random.default_rng(seed)
    degree, offset = random.integers(1, 7), 10.0 ** random.integers(0, 7)
    x = (offset + random.uniform(0, 10, 25)) * 10.0 ** random.integers(-9, 9)
    y = random.normal(size=25)
    exact = exact_least_squares([[Fraction(v) ** p for v in x] for p in range(int(degree) + 1)], y)
    found = fit({"x": x, "y": y}, degree=degree).raw
    assert min(map(digits, found, exact)) >= 12


def test_large_nearly_collinear_data_keeps_its_digits():
    random = np.random.default_rng(0)
    a, wobble = random.integers(0, 2**22, 30_000) * 1.0, random.integers(-2, 3, 30_000)
    data = {"a": a, "b": a + wobble, "y": 7 + 3 * a - 2 * (a + wobble)}
    assert fit(data).raw == approx([7, 3, -2], rel=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("formula", ["y ~ g + a + b", "y ~ 0 + g + a + b", "y ~ g + a + b + g:a"])
def test_refinement_with_a_category_stored_as_codes_reaches_the_exact_solution(formula, weighted):
    random = np.random.default_rng(0)
    levels, rows = 14, 140
    codes, a = np.arange(rows) % levels, random.uniform(1000, 1001, rows)
    b, y = a + random.normal(0, 1e-7, rows), random.normal(size=rows)
    roots = random.integers(1, 4, rows) if weighted else np.ones(rows, int)
    data = {"g": [f"g{code:02}" for code in codes], "a": a, "b": b, "y": y, "w": roots**2}
    result = fit(data, formula=formula, weights="w" if weighted else None)
    assert result.problem.design.storage.groups
    values = {"intercept": np.ones(rows), "a": a, "b": b}
    values |= {f"g[g{code:02}]": 1.0 * (codes == code) for code in range(levels)}

    def weighted_exactly(floats):
        return [Fraction(value) * int(root) for value, root in zip(floats, roots, strict=True)]

    terms = [row["term"].split(":") for row in result.coefficients]
    columns = [weighted_exactly(math.prod(values[name] for name in term)) for term in terms]
    assert min(map(digits, result.raw, exact_least_squares(columns, weighted_exactly(y)))) >= 13
