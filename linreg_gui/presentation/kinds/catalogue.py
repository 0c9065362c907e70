"""The one place where a result's words and tables are chosen by its kind of predictor function."""

from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.kinds.curve import CurvePresenter, GroupedCurvePresenter
from linreg_gui.presentation.kinds.local import LocalPresenter
from linreg_gui.presentation.kinds.presenter import Presenter
from linreg_gui.presentation.kinds.terms import TermsPresenter


def presenter_for(problem: Problem) -> Presenter:
    match problem:
        case GroupedCurveProblem():
            return GroupedCurvePresenter(problem)
        case CurveProblem():
            return CurvePresenter(problem)
        case LocalProblem():
            return LocalPresenter(problem)
    return TermsPresenter(problem)
