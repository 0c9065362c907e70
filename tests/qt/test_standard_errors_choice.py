"""The one choice of standard errors, by clicks and keys."""

import pandas as pd
import statsmodels.formula.api as smf
from PySide6.QtWidgets import QComboBox
from pytest import approx

from tests.design.designs import mixed
from tests.qt.analyst import analyse, table_of, tick


def test_each_kind_replaces_the_one_before(user):
    data = pd.DataFrame(mixed(60))
    analyse(user, data, formula="y ~ a")

    def shown(heading):
        user.settle()
        return float(table_of(user.tab("coefficients").table)["a"][heading])

    def wanted(kind, **options):
        model = smf.ols("y ~ a", data)
        return approx(model.fit(cov_type=kind, cov_kwds=options).bse["a"], 1e-2)

    user.choose("standard_errors", "robust")
    assert shown("HC3 std. error") == wanted("HC3")
    user.choose("standard_errors", "cluster")
    user.choose("cluster", "k")
    assert shown("Clustered std. error") == wanted("cluster", groups=data["k"].astype(int))
    user.choose("standard_errors", "newey_west")
    user.type("newey_west", "6")
    assert shown("Newey–West std. error") == wanted("HAC", maxlags=6, use_correction=True)
    user.choose("standard_errors", "sigma")
    user.choose("sigma", "w")
    known = smf.wls("y ~ a", data, weights=data["w"] ** -2).fit(cov_type="fixed scale")
    assert shown("Known-σ std. error") == approx(known.bse["a"], 1e-2)
    user.choose("standard_errors", "")
    assert shown("Std. error") == wanted("nonrobust")
    assert user.study.settings.standard_errors == []


def test_a_kind_without_its_column_does_not_label_the_next_fit(user):
    workspace = analyse(user, pd.DataFrame(mixed(60)), formula="y ~ a")
    box = workspace.findChild(QComboBox, "standard_errors")
    user.choose("standard_errors", "cluster")
    user.settle()
    assert box.currentText() == "Clustered"
    tick(user, "w")
    assert box.currentText() == "Classical"


def test_known_sigma_takes_the_one_column_that_is_named_as_one(user):
    analyse(user, pd.DataFrame(mixed(60)).rename(columns={"w": "SD"}), formula="y ~ a")
    user.choose("standard_errors", "sigma")
    user.settle()
    assert user.study.settings.sigma == "SD"
