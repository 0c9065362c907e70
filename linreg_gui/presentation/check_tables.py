"""The notes and tables that go with the assumption checks."""

from linreg_gui.core.notes import Note, Remark
from linreg_gui.inference.calibration import calibration_notes
from linreg_gui.inference.checks import check_obstacle
from linreg_gui.inference.notes import Caution
from linreg_gui.inference.residual_tests import Check
from linreg_gui.inference.violations import ordering_column, violations
from linreg_gui.presentation import numerals
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.study.results.result import Result

CHECKS = {
    "breusch_pagan": "Constant variance (Breusch–Pagan)",
    "durbin_watson": "Independence (Durbin–Watson)",
    "shapiro_wilk": "Normality (Shapiro–Wilk)",
    "curvature": "Linear in {} (added square)",
}
"""The assumption and the test of each check, by its name."""
FINDINGS = {
    "minor": "detectable, but too small to change a conclusion.",
    "allowed for": "the chosen standard errors do not assume it.",
    "not a series": "the rows are not in order of a predictor or a date.",
}
NONE_FOUND = Remark("The tests find no violation that is large enough to change a conclusion.")
NO_TESTS = Remark("None of the tests applies to this model, so use the residual plots.")


def check_notes(result: Result) -> list[Note]:
    """List the violated assumptions, or say that there are none or that none can be tested."""
    inference = result.inference
    if obstacle := check_obstacle(inference):
        return [obstacle]
    found = [inference.covariance.caution(), *violations(inference)]
    found += [note for note in calibration_notes(inference) if isinstance(note, Caution)]
    usual = NONE_FOUND if result.assumption_checks else NO_TESTS
    return [note for note in found if note] or [usual]


def checks_grid(result: Result) -> TextTable:
    """Tabulate the assumption checks, and say which violations are large enough to matter."""
    checks, inference = result.assumption_checks, result.inference
    large = {check for each in violations(inference) for check in each.checks} if checks else set()
    allowed = {
        "breusch_pagan": not inference.covariance.model_based,
        "durbin_watson": not inference.covariance.independent_rows,
    }

    def verdict(check: Check) -> str:
        if check in large:
            return "violated"
        if check.p_value >= 1 - inference.level:
            return "not rejected"
        if allowed.get(check.name):
            return "allowed for"
        unordered = check.name == "durbin_watson" and not ordering_column(result.problem.design)
        return "not a series" if unordered else "minor"

    rows = [
        [
            CHECKS[check.name].format(check.term),
            numerals.statistic(check.statistic, 3),
            numerals.p_value(check.p_value),
            verdict(check),
        ]
        for check in checks
    ]
    return TextTable("Assumption checks", ["Assumption", "Statistic", "p", "Finding"], rows)


def findings_key(result: Result) -> str:
    """Explain the findings that the table of checks has."""
    found = {row[-1] for row in checks_grid(result).rows}
    return " ".join(f"“{name}”: {text}" for name, text in FINDINGS.items() if name in found)
