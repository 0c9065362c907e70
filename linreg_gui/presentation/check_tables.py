"""The notes and tables that go with the assumption checks."""

import numpy as np

from linreg_gui.core.notes import Note, Remark
from linreg_gui.inference.calibration import PoorFit, calibration_notes
from linreg_gui.inference.checks import check_obstacle
from linreg_gui.inference.violations import violations
from linreg_gui.presentation import numerals
from linreg_gui.presentation.result_tables import FINDINGS, checks_grid
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.result import Result

NONE_FOUND = Remark("The tests find no violation that is large enough to change a conclusion.")
NO_TESTS = Remark("None of the tests applies to this model, so use the residual plots.")


def check_notes(result: Result) -> list[Note]:
    """List the violated assumptions, or say that there are none or that none can be tested."""
    inference = result.inference
    if obstacle := check_obstacle(inference):
        return [obstacle]
    found = [inference.covariance.caution(), *violations(inference)]
    found += [note for note in calibration_notes(inference) if isinstance(note, PoorFit)]
    usual = NONE_FOUND if result.assumption_checks else NO_TESTS
    return [note for note in found if note] or [usual]


@np.errstate(all="ignore")
def rates_grid(result: Result) -> TextTable:
    """Tabulate the accuracy, and the proportion of each class that is classified correctly."""
    if not (classes := result.problem.design.classes):
        return NO_TABLE
    counts = result.confusion
    right, totals = counts.diagonal(), counts.sum(axis=1)
    rates = [("Sensitivity", f"actual {name}", place) for place, name in enumerate(classes)]
    if len(classes) == 2:
        rates = [rates[1], ("Specificity", *rates[0][1:])]
    rows = [["Accuracy", "all fitted rows", numerals.percentage(right.sum() / totals.sum())]]
    rows += [
        [rate, among, numerals.percentage(right[at] / totals[at])] for rate, among, at in rates
    ]
    return TextTable("Classification", ["Measure", "Among", "Correct"], rows, 2)


def findings_key(result: Result) -> str:
    """Explain the findings that the table of checks has."""
    found = {row[-1] for row in checks_grid(result).rows}
    return " ".join(f"“{name}”: {text}" for name, text in FINDINGS.items() if name in found)
