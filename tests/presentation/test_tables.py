"""How numbers are rounded, and that every medium shows the same table."""

import re
from html import unescape
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from linreg_gui import fit
from linreg_gui.export.copied_table import as_rich_text, as_tab_separated
from linreg_gui.export.html_tables import html_table
from linreg_gui.export.text import table_lines
from linreg_gui.presentation import numerals
from linreg_gui.presentation.models_table import NamedFit, model_tables
from linreg_gui.presentation.result_tables import grid, parameter_grid, term_tests_grid
from linreg_gui.presentation.text_table import TextTable
from tests.samples import column, sample


def estimates(*pairs):
    rows = [{"term": "b", "estimate": value, "std_error": error} for value, error in pairs]
    return grid("", rows, 0.95)


@pytest.mark.parametrize(
    ("pairs", "shown"),
    [
        ([(-4031.477, 584.151), (40.7054, 3.071)], ["−4031.5 584.2", "40.7 3.1"]),
        ([(71270.49, 26150.3), (0.134525, 0.01213)], ["71270 26150", "0.135 0.012"]),
        ([(-1.23456e-9, 2.5e-11)], ["−1.2346×10⁻⁹ 2.50×10⁻¹¹"]),
        ([(1.23456e12, 2.5e10)], ["1.235×10¹² 2.5×10¹⁰"]),
        ([(2.0000000000000004, 3e-16), (1 / 3, None)], ["2 3×10⁻¹⁶", "0.333333 –"]),
        ([(-0.00004, 0.25)], ["0.000 0.250"]),
    ],
)
def test_decimals_suit_the_standard_error(pairs, shown):
    assert [" ".join(row[1:]) for row in estimates(*pairs).rows] == shown


def test_rounding_is_small_beside_the_error_at_every_scale():
    random = np.random.default_rng(0)
    for _ in range(300):
        errors = 10 ** (random.uniform(-30, 30) + random.uniform(0, random.choice([1, 3, 9]), 4))
        values = errors * random.normal(size=4) * 10 ** random.uniform(-2, 9, 4)
        for _, value, error in estimates(*zip(values, errors, strict=True)).rows:
            for cell in (value, error):
                assert abs(float(cell.digits) - cell.value) <= 0.051 * error.value
                assert len(cell.digits) <= 22


def test_p_values_and_r_squared():
    shown = [numerals.p_value(p) for p in (0.0, 0.00099, 0.001, 0.0432, None)]
    assert shown == ["< 0.001", "< 0.001", "0.001", "0.043", "–"]
    assert [numerals.share(r) for r in (0.64, 0.9999937, 1.0)] == ["0.6400", "0.9999937", "1.0000"]


def test_the_terminal_aligns_decimal_points_and_writes_ascii():
    lines = table_lines(estimates((-71270.49, 261.3), (0.134525, 0.01213), (1.5e-9, 2e-11)))[3:]
    assert [line.split()[1] for line in lines] == ["-71270", "0.1345", "1.500e-9"]
    assert lines[0].index("-71270") + 6 == lines[1].index(".") == lines[2].index(".")


class Cells(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag == "td":
            self.found.append(dict(attributes))


AWKWARD = TextTable(
    "<b>T",
    ["level", "=b", "p"],
    [["1-2", numerals.fixed(-1 / 3, 2), numerals.p_value(2.5e-7)], ["=1+1", "007", "a\tb"]],
)


def test_a_copied_cell_states_whether_it_is_a_number():
    html = as_rich_text(AWKWARD)
    cells = Cells(html).found
    assert [float(each["sdval"]) for each in cells if "sdval" in each] == [-0.33, 2.5e-7]
    assert [float(each["x:num"]) for each in cells if "x:num" in each] == [-1 / 3, 2.5e-7]
    texts = [each for each in cells if "sdval" not in each]
    assert len(texts) == 7 and all(each["sdnum"].endswith(";@") for each in texts)
    assert "&lt;b&gt;T" in html
    assert as_tab_separated(AWKWARD.rows, ",").splitlines() == [
        "1-2\t-0,3333333333333333\t2,5e-07",
        '\'=1+1\t007\t"a\tb"',
    ]


def test_html_and_the_clipboard_show_the_tables_own_text():
    table = parameter_grid(fit(sample(), y="y", x=["a", "b", "group"])._result)
    for html in (html_table(table), as_rich_text(table)):
        cells = re.findall(r"<t[dh][ >].*?</t[dh]>", html)
        shown = [unescape(re.sub("<[^>]*>", "", cell)) for cell in cells]
        assert shown == [cell for row in (table.headings, *table.rows) for cell in row]


def test_sums_of_squares_agree_with_r(reference):
    """The figures are from car::Anova."""
    penguins = reference / "files" / "penguins.csv"
    result = fit(penguins, formula="body_mass_g ~ flipper_length_mm * species + sex")
    sums, residual = (
        np.array([4325617.0544, 13141805.6827, 16179344.1041, 441242.9961]),
        28212324.97,
    )
    assert column(result, "sum_of_squares", "term_tests") == approx(sums)
    assert column(result, "partial_eta_squared", "term_tests") == approx(sums / (sums + residual))
    assert term_tests_grid(result._result).rows[-1][:3] == ["Residuals", "28212325", "326"]
    weighted = fit(penguins, formula="body_mass_g ~ species + sex", weights="bill_depth_mm")
    assert column(weighted, "sum_of_squares", "term_tests") == approx([2316985019.7, 613633805.5])
    assert term_tests_grid(weighted._result).rows[-1][1].value == approx(572469502.0)


@pytest.mark.parametrize(
    ("kind", "options"), [("linear", {"robust": True}), ("linear", {"sigma": "w"}), ("poisson", {})]
)
def test_other_tests_have_no_sums_of_squares(kind, options):
    result = fit(sample(kind), y="y", x=["a", "group"], model=kind, **options)
    assert column(result, "sum_of_squares", "term_tests") == [None, None]
    assert "Partial η²" not in term_tests_grid(result._result).headings


def test_the_regression_table_has_errors_in_brackets_and_then_n_and_r_squared():
    data = pd.DataFrame(sample())
    fits = [
        NamedFit("A", fit(data, formula="y ~ a")._result),
        NamedFit("B", fit(data, formula="y ~ a + b", robust=True)._result),
    ]
    table = model_tables(fits).printed
    names = [row[0] for row in table.rows]
    assert names[:9] == ["Formula", "intercept", "", "a", "", "b", "", "n", "R²"]
    wanted = smf.ols("y ~ a + b", data).fit(cov_type="HC3")
    (_, absent, estimate), (_, _, error) = table.rows[5:7]
    assert (absent, estimate.value) == ("", approx(wanted.params["b"]))
    assert re.fullmatch(r"\([\d.]+\)", error) and error.value == approx(wanted.bse["b"])
    assert ["Standard errors", "Classical", "HC3"] in table.rows


def test_the_far_end_of_a_wide_interval_of_a_ratio_has_few_digits():
    keys = "odds_ratio", "odds_ratio_low", "odds_ratio_high"
    ratios = [(3.5e-12, 3.8e-19, 3.219665841e-5), (1.1e-10, 4.7e-25, 25735.67232), (2.24, 1.43, 13)]
    rows = [{"term": "b"} | dict(zip(keys, map(float, each), strict=True)) for each in ratios]
    assert [row[-1] for row in grid("Ratios", rows, 0.95).rows] == ["3.22×10⁻⁵", "25736", "13.00"]
