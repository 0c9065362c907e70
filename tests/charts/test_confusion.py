"""The confusion matrix's heat map, against statsmodels."""

import numpy as np
import statsmodels.api as sm

from linreg_gui.charts.diagnostics.confusion import confusion_chart
from tests.charts.scenes import legend, linear, scene_of, three_classes


def test_each_cell_has_its_count_and_the_diagonal_gives_the_accuracy():
    data = three_classes()
    figure = confusion_chart(scene_of(data, y="y", x=["a"], model="softmax"))
    known = sm.MNLogit(data["y"], sm.add_constant(data["a"])).fit(disp=False).pred_table()
    assert (known != known.T).any()
    assert figure.x.levels == figure.y.levels[::-1] == ("low", "mid", "top")
    for (actual, predicted), count in np.ndenumerate(known):
        label = figure.marks[f"count {actual} {predicted}"]
        assert (label.x, label.y, label.text) == (predicted, 2 - actual, f"{count:.0f}")
    correct, wrong = (figure.marks[name].opacity[::-1] for name in ("correct", "wrong"))
    assert np.array_equal(correct, np.diag(correct.diagonal())) and not wrong.diagonal().any()
    by_count = (correct + wrong).ravel()[known.argsort(axis=None)].astype(int)
    assert (np.diff(by_count) >= 0).all() and by_count[0] < by_count[-1]
    assert f"{known.trace() / known.sum():.1%} correct" in legend(figure)


def test_a_numeric_target_has_no_confusion_matrix():
    figure = confusion_chart(linear())
    assert not figure.marks and "classes" in legend(figure)
