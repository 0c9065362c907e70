"""Settings of format 2 that later formats would read in another way."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from pytest import approx

from linreg_gui.study.saved.file import MANIFEST, open_study
from linreg_gui.study.saved.migrations import migrated
from linreg_gui.study.study import Study

WORK = Path(__file__).parents[1] / "fixtures" / "version-2-work.linreg"


@pytest.fixture
def old():
    with ZipFile(WORK) as file:
        return json.loads(file.read(MANIFEST))


def opened(manifest, path):
    with ZipFile(WORK) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, json.dumps(manifest) if name == MANIFEST else source.read(name))
    return open_study(path)


def test_rows_with_a_missing_value_stay_out_of_a_formula_that_tests_for_it(old):
    old["settings"] |= {"formula": "y ~ x + missing(`a (b)`)", "where": "x > 0 or x < -1"}
    old["kept_fits"][0]["settings"] = {"formula": "y ~ x"}
    old["lesson"]["steps"][0]["settings"] = {"formula": "y ~ is.na(z)", "where": None}
    new = migrated(old)
    assert new["settings"]["where"] == "(x > 0 or x < -1) and not missing(`a (b)`)"
    assert [(new["settings"] | fit["settings"])["where"] for fit in new["kept_fits"]] == [
        "x > 0 or x < -1",
        new["settings"]["where"],
    ]
    assert new["lesson"]["steps"][0]["settings"]["where"] == "not is.na(z)"


@pytest.mark.parametrize("holder", ["kept fit", "lesson step", "rival"])
def test_ridge_still_leaves_out_the_baseline_level(old, holder, tmp_path):
    ridge = {"x": ["g"], "ridge": 5.0, "ridge_scale": "raw", "loss": "sum", "exclude": []}
    fit, step = old["kept_fits"][1], old["lesson"]["steps"][0]
    places = {
        "kept fit": fit["settings"],
        "lesson step": step["settings"],
        "rival": step["rivals"][0],
    }
    places[holder] |= ridge
    study = opened(old, tmp_path / "old.linreg")
    fit, step = study.kept_fits[1], study.lesson.steps[0]
    settings = {"kept fit": fit.settings, "lesson step": step.settings, "rival": step.rivals[0]}
    answer = Study.begin(study.source, settings[holder]).answer

    rows, levels = answer.problem.design.rows, np.arange(len(study.source["g"].levels))
    x = np.where(levels, study.source["g"].values[rows, None] == levels, 1.0)
    y = study.source["y"].values[rows]
    assert answer.raw == approx(np.linalg.solve(x.T @ x + np.diag(5.0 * (levels > 0)), x.T @ y))


def test_a_study_with_no_penalty_gets_the_default_coding(old):
    assert migrated(old)["settings"]["coding"] == "invariant"
