"""NIST's 27 nonlinear problems, with default settings."""

import json

import pytest
from pytest import approx

from linreg_gui import fit

NAMES = """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1
Kirby2 Lanczos1 Lanczos2 Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42
Rat43 Roszman1 Thurber"""


@pytest.fixture(params=NAMES.split())
def case(request, reference):
    folder = reference / "nist-nonlinear"
    certified = json.loads((folder / "certified.json").read_text())[request.param]
    return folder / f"{request.param}.csv", certified


def column(result, key):
    return {row["term"]: row[key] for row in result.coefficients}


@pytest.mark.parametrize("start", [0, 1])
def test_each_start_reaches_nine_digits(case, start):
    path, certified = case
    result = fit(
        path, model="curve", formula=certified["formula"], start=certified["starts"][start]
    )
    assert result.converged
    assert column(result, "estimate") == approx(certified["coefficients"], rel=1e-9, abs=0)
    assert None not in [*column(result, "ci_low").values(), *column(result, "ci_high").values()]
    if path.stem != "Lanczos1":  # its residuals are rounding errors
        assert column(result, "std_error") == approx(certified["std_errors"], rel=1e-6, abs=0)


def test_the_minimum_is_found_with_no_start(case):
    path, certified = case
    result = fit(path, model="curve", formula=certified["formula"])
    assert result.converged
    assert result.deviance == approx(certified["rss"], rel=1e-9, abs=1e-26)
