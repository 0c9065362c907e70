"""The tables of the Checks page that go with the result's own."""

import numpy as np

from linreg_gui.presentation.result_tables import FINDINGS, TextTable, checks_grid, confusion_grid
from linreg_gui.study.results.result import Result


def classes_grid(result: Result, digits: int) -> TextTable:
    """The confusion matrix, or no table if the target is not a class."""
    return confusion_grid(result) if result.problem.design.classes else TextTable("", [], [])


@np.errstate(all="ignore")
def rates_grid(result: Result, digits: int) -> TextTable:
    """Tabulate the accuracy, and the proportion of each class that is classified correctly."""
    if not (classes := result.problem.design.classes):
        return TextTable("", [], [])
    counts = result.confusion
    right, totals = counts.diagonal(), counts.sum(axis=1)
    rates = [("Sensitivity", f"actual {name}", place) for place, name in enumerate(classes)]
    if len(classes) == 2:
        rates = [rates[1], ("Specificity", *rates[0][1:])]
    rows = [["Accuracy", "all fitted rows", f"{right.sum() / totals.sum():.1%}"]]
    rows += [[rate, among, f"{right[at] / totals[at]:.1%}"] for rate, among, at in rates]
    return TextTable("Classification", ["Measure", "Among", "Correct"], rows, 2)


def findings_key(result: Result) -> str:
    """Explain the findings that the table of checks has."""
    found = {row[-1] for row in checks_grid(result).rows}
    return " ".join(f"“{name}”: {text}" for name, text in FINDINGS.items() if name in found)
