"""The three kinds of predictor function. Each is both a `SolverProblem` and a `FittedModel`."""

from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.terms_problem import TermsProblem

Problem = TermsProblem | LocalProblem | CurveProblem
"""Code that differs by kind chooses with `isinstance`. Each kind's `terms` is the sum of terms
that its solvers work on: itself, the local line, or `None` for a curve."""
