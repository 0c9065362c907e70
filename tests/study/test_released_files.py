"""Studies and JSON that earlier releases wrote. These fixtures are never made again."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from linreg_gui import fit
from linreg_gui.study.actions.playback import back, forward
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.saved.file import open_study
from tests.samples import HOUSES
from tests.study.comparing import reopened

FIXTURES = Path(__file__).parent.parent / "fixtures"
STUDIES = ("logistic", "weighted", "weighted-logistic", "ridge", "local", "stated-order")
CORRECTED = {
    "logistic": {"cv_error", "cv_method"},
    "stated-order": {"cv_error", "cv_method"},
    "weighted-logistic": {"bic", "residual_df", "cv_error", "cv_method"},
    "local": {"cv_error"},
    "ridge": {"cv_error"},
}
"""Statistics that were wrong in that release. They are worked out again, so they now differ."""


CORRECTED_VIFS = {"version-1-logistic", "version-2-poisson"}
"""Their VIFs were those of least squares, and not from the coefficients' correlations."""


def differences(old, new, where=()):
    """The places at which `new` lacks what `old` has, or has another value."""
    if isinstance(old, dict):
        return [
            place
            for key, value in old.items()
            for place in differences(value, new.get(key, "absent"), (*where, key))
        ]
    if isinstance(old, list) and len(old) == len(new):
        pairs = enumerate(zip(old, new, strict=True))
        return [place for at, pair in pairs for place in differences(*pair, (*where, at))]
    same = new == (approx(old, rel=1e-7, abs=1e-12) if isinstance(old, float) else old)
    return [] if same else [where]


def released(name, version=1):
    """What that release reported. Notes are sentences for people, and may be reworded."""
    report = json.loads((FIXTURES / f"version-{version}-{name}.json").read_text("utf-8"))
    assert report.pop("format") == 1
    del report["notes"]
    for row in report["coefficients"] if f"version-{version}-{name}" in CORRECTED_VIFS else ():
        del row["vif"]
    return report


def test_json_still_has_every_key_and_value_of_format_1():
    report = fit(HOUSES, predict={"area": [2000, 3500]}, inverse=350).to_dict()
    assert differences(released("houses"), report) == []


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_gives_the_numbers_that_it_was_saved_with(name):
    report = fit(FIXTURES / f"version-1-{name}.linreg").to_dict()
    if "curve" in report:
        report["curve"] = report["curve"][::20]
    corrected = {("statistics", each) for each in CORRECTED.get(name, ())}
    assert set(differences(released(name), report)) == corrected


@pytest.mark.parametrize("name", STUDIES)
def test_its_runs_still_belong_to_their_problems(name, tmp_path):
    study = reopened(open_study(FIXTURES / f"version-1-{name}.linreg"), tmp_path)
    for run in study.runs:
        first = run.checkpoints[0]
        assert run.problem.objective.evaluate(first.theta)[0] == approx(first.excess)
    earlier = back(study)
    again = forward(steer(earlier, {"max_iter": 9999}))
    assert again.run is not study.run
    assert again.state.theta == approx(study.state.theta, rel=1e-6)


def test_a_category_keeps_the_order_that_it_was_saved_in():
    study = open_study(FIXTURES / "version-1-stated-order.linreg")
    assert study.table["dose"].levels == ("high", "low", "placebo")
    assert study.result.to_dict()["classes"]["positive"] == "healthy"
    assert np.isfinite(study.result.raw).all()


FORMAT_2 = ("formula", "trials", "poisson", "softmax", "huber", "lasso", "local", "curve", "work")
OTHER_FOLDS = ("formula", "trials", "poisson", "softmax", "huber", "lasso")
"""Their cross-validated errors were one-step estimates, or had folds that followed row order."""


@pytest.mark.parametrize("name", FORMAT_2)
def test_a_study_of_format_2_gives_the_numbers_that_it_was_saved_with(name, tmp_path):
    path = FIXTURES / f"version-2-{name}.linreg"
    report = fit(path).to_dict()
    if isinstance(report.get("curve"), list):
        report["curve"] = report["curve"][::20]
    corrected = [("statistics", "cv_error")] if name in OTHER_FOLDS else []
    assert differences(released(name, 2), report) == corrected
    reopened(open_study(path), tmp_path)


def test_a_study_of_format_2_opens_with_all_its_work():
    study = open_study(FIXTURES / "version-2-work.linreg")
    assert [(run.number, run.name) for run in study.runs] == [(2, "edited"), (3, ""), (4, "")]
    assert [(run.name, run.head.iteration) for run in study.hidden_runs] == [("steered", 9)]
    assert [each.name for each in study.kept_fits] == ["two predictors", "one predictor"]
    assert [each.answer.status for each in study.kept_fits] == ["converged"] * 2
    assert (study.edits, study.settings.exclude, study.step) == ({(3, 0): 5.5}, (8,), 6)
    assert (study.to_predict.rows, study.to_predict.measured) == (({"a": "4.5"},), "7")
    assert [(step.text, step.view.tab) for step in study.lesson.steps] == [("Step", "search")]
