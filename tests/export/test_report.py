import re
from html import unescape

import numpy as np

from linreg_gui import fit
from linreg_gui.export.report import as_html
from linreg_gui.study.actions.kept_fits import keep_fit
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.steering import steer
from tests.samples import HOUSES, RAW, sample

BASE = {"x": [0, 1, 2, 3, 4], "y": [1, 3, 2, 5, 4]}


def words(html):
    html = re.sub("</?span[^>]*>", "", html)
    text = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", html)
    return " ".join(unescape(text).split())


def report(folder, data, **options):
    fit(data, **options).save(folder / "a.html")
    return words((folder / "a.html").read_text("utf-8"))


def test_an_exact_fit_starts_with_a_summary_and_has_no_solver_talk(tmp_path):
    text = report(tmp_path, BASE)
    summary = text[: text.index("Coefficients")]
    assert "accounts for 64.0% of the variation in y" in summary
    assert (
        "For each unit of x, y rises by 0.8 (95% interval for the slope: −0.3024 to 1.902)"
        in summary
    )
    assert not re.search("(?i)solver|step|converged|loss|exact|click", text)


def test_a_run_that_has_not_converged_says_so_first(tmp_path):
    text = report(tmp_path, HOUSES, **RAW, alpha=1e-8, max_iter=20)
    assert text.index("Not converged") < text.index("Coefficients")
    assert "The loss at each step" in text


def test_tests_and_scores_are_in_the_report_the_table_and_latex(reference, tmp_path):
    penguins, formula = (
        reference / "files" / "penguins.csv",
        "body_mass_g ~ flipper_length_mm {} species",
    )
    result = fit(
        penguins, formula=formula.format("*"), against=formula.format("+"), predict=penguins
    )
    for suffix in ("html", "txt", "tex"):
        result.save(path := tmp_path / f"a.{suffix}")
        text = words(path.read_text("utf-8"))
        assert "F = 5.53 on 2 and 336 degrees of freedom, p = 0.004" in text
        assert "On 342 new rows with a known" in text
        assert f"RMS error is {370.599 * (336 / 342) ** 0.5:.4g}" in text
        assert suffix == "tex" or re.search(r"flipper_length_mm:species \d+ 2 5\.53 0\.004 ", text)


def test_predictions_under_a_log_are_called_medians():
    result = fit(BASE, formula="log(y) ~ x", predict={"x": [2]})
    median = np.exp(np.log(BASE["y"]).mean())
    assert re.search(rf"x +Median y .*\n +2 +{median:.3f} ", str(result))


def test_kept_models_are_side_by_side():
    study = keep_fit(open_source(BASE, {}), "<line>")
    study = keep_fit(steer(study, {"degree": 2}), "parabola")
    text = words(as_html(study, study.answer))
    assert re.search(r"Models <line> parabola .* n 5 5 R² 0\.6400 0\.6686 ", text)


def test_the_reported_model_joins_the_kept_ones_and_is_tested_against_them():
    study = steer(keep_fit(open_source(BASE, {}), "line"), {"degree": 2})
    text = words(as_html(study, study.answer))
    # The square takes 2/7 from a residual sum of 3.6, and leaves 2 degrees of freedom.
    assert re.search(r"Models line This model .* R² 0\.6400 0\.6686 .* F\(1, 2\) = 0\.17 ", text)
    text = words(as_html(folded := steer(study, {"folds": 5}), folded.answer))
    assert re.search(r"Cross-validated RMS error [\d.]+ [\d.]+ … method leave-one-out 5-fold", text)


def test_a_long_equation_is_wrapped_and_never_cut():
    figure = fit(sample(), x=["a"], y="y", degree=6).figure(width=8.5)
    (equation,) = figure.legends[0].get_texts()
    assert equation.get_window_extent().x1 < figure.bbox.x1
    assert all(re.search(rf"·(a|\(a\s−\s\d+\)){n}", equation.get_text()) for n in "²³⁴⁵⁶")


def test_estimates_of_a_time_are_shown_as_times():
    data = {"at": [f"2024-03-01 10:0{minute}:00" for minute in range(5)], "n": [1, 3, 2, 5, 4]}
    # n = 1.4 + 0.8 × minutes, and minutes = −0.4 + 0.8 n.
    assert re.search(r"\n +2.4 +2024-03-01 10:01:15 ", str(fit(data, y="n", x="at", inverse=2.4)))
    text = str(fit(data, y="at", x="n", predict={"n": [3]}))
    assert re.search(r"\n +3 +2024-03-01 10:02:00 ", text)


def test_the_report_is_an_account_that_ends_with_the_methods(tmp_path):
    data = sample() | {"firm": np.arange(len(sample()["y"])) % 12}
    rows = len(data["y"])
    text = report(tmp_path, data, formula="y ~ a + group", cluster="firm", exclude=[3])
    headings = re.findall("<h2>(.*)</h2>", (tmp_path / "a.html").read_text("utf-8"))
    assert headings == ["Data", "Model", "Effects", "Checks", "Methods"]
    assert "for each extra unit of a (95% CI" in text and "By group, the predicted y" in text
    for phrase in (
        "y ~ a + group, by ordinary least squares",
        f"used {rows - 1} of the {rows} rows (1 row excluded by choice: row 3)",
        "clustered by firm (12 clusters)",
        "t distribution with 11 degrees of freedom",
        "Tukey's method",
    ):
        assert phrase in text[text.index("Methods") :]


def test_a_wide_report_describes_the_largest_effects_and_how_the_penalty_was_chosen(tmp_path):
    x = np.random.default_rng(0).normal(size=(60, 1200))
    data = {f"x{n}": each for n, each in enumerate(x.T)} | {"y": 5 * x[:, 1100] + x[:, 3]}
    text = report(tmp_path, data, y="y", x=list(data)[:-1], lasso="1se", folds=3)
    assert re.findall(r"extra unit of (x\d+)", text)[:2] in (["x1100", "x3"], ["x3", "x1100"])
    assert "chosen by the one-standard-error rule in 3-fold cross-validation" in text
    assert re.search(r"Not listed: 1,1\d\d coefficients of 0", text)
