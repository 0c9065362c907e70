"""How each kind of predictor function is written in the Step view, and its first rows."""

import re
from abc import ABC, abstractmethod
from html import escape
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.design.rows import numbers_of
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.families.family import Derivatives
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.predictor import Values
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.presentation.mathematics import maths, with_maths
from linreg_gui.presentation.targets import target_of
from linreg_gui.presentation.typesetting import can_typeset, summands
from linreg_gui.presentation.worked.markup import (
    PREDICTION,
    display,
    name,
    number,
    paragraph,
    without_rounding,
)

MAX_ROWS = 6
MAX_TERMS = 4
MAX_OUTPUTS = 3
RAW_UNITS = r"$\theta$ is in the data’s own units."
NOT_IN_MATHS_FONT = re.compile(r"[&\\\u0500-\U0010ffff]")
"""Characters of a name that ziamath may not be able to show."""


class FirstRows(NamedTuple):
    labels: list[str]  # their numbers in the file
    x: Floats  # (coefficients of one output, rows): ∂z/∂θ, which for a sum of terms is the terms
    y: Floats  # (rows,)
    weights: Floats | None  # (rows,)
    z: Floats  # (outputs, rows): the linear predictor
    mean: Floats  # (rows,); of the first output
    loss: Derivatives  # unweighted
    others: int  # how many rows are not among these

    @property
    def weight(self) -> Floats | float:
        return 1.0 if self.weights is None else self.weights


def sum_sign(problem: Problem) -> str:
    """LaTeX for the sum over the rows, with any weights and the division by m."""
    weighted = problem.objective_design.weights is not None
    total = r"\sum_{i} w \," if weighted else r"\sum_{i=1}^{m}"
    return rf"\frac{{1}}{{m}} {total}" if problem.options.loss == "mean" else total


def _columns(figures: dict[str, Floats]) -> dict[str, list[str]]:
    """Format columns of numbers, whose headings are LaTeX."""
    return {maths(each): list(map(number, values)) for each, values in figures.items()}


class Notation(ABC):
    """The parts of the Step view's pages that depend on the kind of predictor function."""

    derivative: str  # of h in θ, as LaTeX
    hessian: str  # of one row's squared loss, as LaTeX
    standardised: str  # what θ holds in standardised coordinates
    intercept = ""  # what the derivative is for the intercept
    omitted_topics: tuple[str, ...] = ()

    def __init__(self, problem: Problem) -> None:
        self.problem, self.design = problem, problem.objective_design

    @abstractmethod
    def hypothesis(self, theta: Floats) -> str:
        """Show the prediction h_θ(x), in symbols and then with the current coefficients."""

    def row_weights(self) -> str:
        """Explain any weights that the model itself gives to the rows."""
        return ""

    def columns(self, rows: FirstRows) -> dict[str, list[str]]:
        """Return the columns that lead from each row's x and y to its prediction."""
        return _columns({"y": rows.y, PREDICTION: rows.mean})

    def _rows_shown(self) -> Ints:
        return np.arange(min(len(self.design), MAX_ROWS))

    def _jacobian(self, theta: Floats, values: Values) -> Floats:
        """∂z/∂θ of one output, as (coefficients, rows)."""
        return self.problem.slopes(theta, values)

    def first_rows(self, theta: Floats) -> FirstRows:
        """Evaluate the model and its loss on the few rows that the pages show."""
        problem, design, rows = self.problem, self.design, self._rows_shown()
        values = design.part(rows)
        h = problem.predictor(problem.scaled(theta), values)
        if design.offset is not None:
            h = h + design.offset[rows]
        y, weights = design.y[rows], None if design.weights is None else design.weights[rows]
        return FirstRows(
            labels=[f"row {line}" for line in numbers_of(design.table, design.rows[rows])],
            x=self._jacobian(theta, values),
            y=y,
            weights=weights,
            z=np.atleast_2d(h),
            mean=np.atleast_2d(problem.family.mean(h))[-problem.outputs],
            loss=problem.family.derivatives(h, y, weights),
            others=len(design) - len(rows),
        )

    def conventions(self, *, with_m: bool = True) -> str:
        """Say what m is, and the units of θ."""
        options = self.problem.options
        m = f"{maths('m')} = {number(self.problem.divisor, 8)} is the "
        m += "number of rows." if self.design.weights is None else "sum of the weights."
        units = self.standardised if options.standardize else RAW_UNITS
        return paragraph(m if with_m and options.loss == "mean" else "", with_maths(units))


class CurveNotation(Notation):
    problem: CurveProblem
    derivative = r"\nabla h_\theta(x)"
    hessian = r"\left[\nabla h \, \nabla h^T + (h_\theta(x) - y) \, \nabla^2 h\right]"
    standardised = r"$\theta$ holds the parameters, each rescaled to a comparable size."
    omitted_topics = ("equation",)

    def hypothesis(self, theta: Floats) -> str:
        pairs = zip(self.problem.coefficient_names, self.problem.raw(theta), strict=True)
        values = ", ".join(f"{name(each)} = {number(value)}" for each, value in pairs)
        expression = self.problem.fits.curve.expression
        if can_typeset(expression) and not NOT_IN_MATHS_FONT.search("".join(expression.names)):
            equation = display(f"{PREDICTION} =", *summands(expression), gap=" ")
        else:
            equation = display(f"{PREDICTION} =", after=escape(self.problem.equation_text))
        return equation + paragraph(f"with {values}")


class TermsNotation(Notation):
    problem: TermsProblem
    derivative, hessian = "x", r"x \, x^T"
    standardised = (
        r"$\theta$ is for standardised terms, which have mean 0 and standard deviation 1."
    )
    intercept = "For the intercept, $x = 1$."

    def hypothesis(self, theta: Floats) -> str:
        problem = self.problem
        size, first = problem.size // problem.outputs, int(problem.basis.intercept)
        symbols, numbers = [], []
        for index, value in enumerate(theta[: min(size, MAX_TERMS)]):
            place = index + 1 - first
            symbols.append(rf"\theta_{place} x_{place}" if place else r"\theta_0")
            term = name(problem.basis.names[problem.reduction.kept[index]])
            numbers.append(f"{number(value)}·{term}" if place else number(value))
        if size > MAX_TERMS:
            symbols.append(r"\cdots")
            numbers.append("…")
        offset = ""
        if problem.design.offset is not None:
            offset = r" + \log(\text{exposure})"
            numbers.append("log(exposure)")
        link, linear, subject = problem.family.link, r"\theta^T x", "Now,"
        if link.is_identity:
            formulas = [f"{PREDICTION} = {linear} = {' + '.join(symbols)}"]
        elif problem.outputs > 1:
            formulas = [f"{PREDICTION}_k = {link.inverse_formula},", r"z_k = \theta_k^T x"]
            subject = f"For the class {name(problem.output_classes[0])},"
            for label in target_of(problem).baseline_classes():
                subject = f"The baseline class, {name(label)}, has {maths('z = 0')}. {subject}"
        else:
            formulas = [f"{PREDICTION} = g({linear}{offset}),", f"g(z) = {link.inverse_formula}"]
        if problem.options.standardize:
            subject += " with standardised terms,"
        value = f"{maths(PREDICTION if link.is_identity else 'z')}&nbsp;= {' + '.join(numbers)}."
        if not link.is_identity:
            subject = f"{maths(PREDICTION)} is the {problem.family.mean_label}. {subject}"
        return display(*formulas) + paragraph(subject, value.replace("+ −", "− "))

    def columns(self, rows: FirstRows) -> dict[str, list[str]]:
        problem, classes = self.problem, self.design.classes
        if problem.outputs > 1:
            columns = {maths("y"): [name(classes[int(code)], 12) for code in rows.y]}
            for label, z in zip(problem.output_classes[:MAX_OUTPUTS], rows.z, strict=False):
                columns[f"{maths('z')}<sub>{name(label, 12)}</sub>"] = list(map(number, z))
            return columns
        x = {"x_1": rows.x[-1]} if problem.size == 1 + problem.basis.intercept else {}
        linear = {} if problem.family.link.is_identity else {"z": rows.z[0]}
        return _columns({**x, "y": rows.y, **linear, PREDICTION: rows.mean})

    def _jacobian(self, theta: Floats, values: Values) -> Floats:
        scaled = self.problem.gradients(values)
        to_scaled = self.problem.coordinates.to_scaled[: len(scaled), : len(scaled)]
        return without_rounding(to_scaled.T @ scaled, np.abs(to_scaled.T) @ np.abs(scaled))


class LocalNotation(TermsNotation):
    """A local model is written as its weighted line at the query point."""

    omitted_topics = ("likelihood",)

    def __init__(self, local: LocalProblem) -> None:
        super().__init__(local.line)
        self._local = local

    def row_weights(self) -> str:
        kernel, query = KERNELS[self._local.kernel], self._local.query
        point = ", ".join(f"{name(each)} = {number(at)}" for each, at in query.items())
        weight = rf"$w = {kernel.formula}$, where $u$ is its distance from there over $\tau$"
        return paragraph(
            f"The line is for {point}. The {kernel.label} kernel gives each row a weight",
            f"{with_maths(weight)} = {number(self._local.bandwidth)}.",
            "These rows have the largest weights.",
        )

    def _rows_shown(self) -> Ints:
        shown = min(len(self.design), MAX_ROWS)
        return np.sort(np.argpartition(-self.design.all_weights, shown - 1)[:shown])


def notation_for(problem: Problem) -> Notation:
    match problem:
        case CurveProblem():
            return CurveNotation(problem)
        case LocalProblem():
            return LocalNotation(problem)
    return TermsNotation(problem)
