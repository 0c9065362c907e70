"""The marks of the charts by which a penalty or a degree is chosen, against scikit-learn."""

import numpy as np
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from linreg_gui.charts.penalty_path import penalty_path_chart
from tests.charts.scenes import linear
from tests.samples import sample

DATA = sample()
STANDARD = StandardScaler().fit_transform(np.column_stack([DATA["a"], DATA["b"]]))


def test_the_ridge_path():
    marks = penalty_path_chart(linear(ridge=3)).marks
    known = [Ridge(10**x).fit(STANDARD, DATA["y"]).coef_ for x in marks["term 0"].x]
    assert_allclose([marks["term 0"].y, marks["term 1"].y], np.transpose(known), atol=1e-9)
    assert_allclose(10 ** marks["now"].x, 3)
