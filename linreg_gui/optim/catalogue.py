"""Every solver and line search. The window and the command build their choices from here."""

from collections.abc import Callable
from dataclasses import dataclass

from linreg_gui.optim import suggest
from linreg_gui.optim.directions.adagrad import adagrad
from linreg_gui.optim.directions.adam import adam
from linreg_gui.optim.directions.conjugate import conjugate
from linreg_gui.optim.directions.coordinate import coordinate
from linreg_gui.optim.directions.exact import exact
from linreg_gui.optim.directions.fista import fista
from linreg_gui.optim.directions.gauss_newton import gauss_newton
from linreg_gui.optim.directions.gradient import gradient
from linreg_gui.optim.directions.lbfgs import lbfgs
from linreg_gui.optim.directions.levenberg_marquardt import levenberg_marquardt
from linreg_gui.optim.directions.modified_newton import modified_newton
from linreg_gui.optim.directions.momentum import momentum
from linreg_gui.optim.directions.nesterov import nesterov
from linreg_gui.optim.directions.newton import newton
from linreg_gui.optim.directions.proximal import proximal
from linreg_gui.optim.directions.rmsprop import rmsprop
from linreg_gui.optim.method import Direction, Search
from linreg_gui.optim.objective import Capability, Objective
from linreg_gui.optim.searches.armijo import armijo
from linreg_gui.optim.searches.auto import auto
from linreg_gui.optim.searches.bisection import bisection
from linreg_gui.optim.searches.damping import damping
from linreg_gui.optim.searches.fixed import fixed
from linreg_gui.optim.searches.quadratic import quadratic
from linreg_gui.optim.searches.wolfe import wolfe


@dataclass(frozen=True)
class SearchEntry:
    """A line search, with its label, description and settings."""

    label: str
    search: Search
    rule: str  # text with $LaTeX$, in which φ(α) is the loss along the direction
    options: tuple[str, ...] = ("c1",)  # the settings that it reads, besides α
    summary: str = ""  # one plain sentence


@dataclass(frozen=True)
class SolverEntry:
    """A solver: its search direction, line searches, defaults and description."""

    label: str
    direction: Direction
    rule: str  # text with $LaTeX$
    searches: tuple[str, ...] = ("fixed",)  # the default first
    alpha: Callable[[suggest.Curvature], float] = suggest.for_gradient_descent
    options: tuple[str, ...] = ()  # the settings that it reads, besides α
    decay: float = 0.0
    c2: float = 0.9
    needs: Capability = Capability.SMOOTH
    batch: int | None = None  # rows a step, if the solver fixes that; else see `options`
    symbol: str = "α"  # of the number that the `alpha` setting and a state's `alpha` hold
    summary: str = ""  # one plain sentence

    @property
    def steepest(self) -> bool:
        """Whether it is steepest descent: the full gradient, with no momentum or memory."""
        return self.direction in (gradient, proximal) and Capability.BATCHES not in self.needs


SEARCHES = {
    "fixed": SearchEntry(
        "Fixed α",
        fixed,
        r"The learning rate $\alpha$ is the same at every step.",
        ("decay",),
        summary="Uses the same learning rate at every step.",
    ),
    "auto": SearchEntry(
        "Auto α",
        auto,
        r"$\alpha = s^T s / s^T \Delta \nabla J$ for the last step $s$ (Barzilai–Borwein), "
        r"reduced if the loss rises too far.",
        summary="Chooses the learning rate from the change in the gradient over the last step.",
    ),
    "bisection": SearchEntry(
        "Bisection",
        bisection,
        r"Double $\alpha$ until $\phi'(\alpha) > 0$, then bisect to find $\phi'(\alpha) = 0$.",
        (),
        summary="An exact line search: finds the minimum along the direction, with many trials.",
    ),
    "armijo": SearchEntry(
        "Armijo",
        armijo,
        r"Halve $\alpha$ until $\phi(\alpha) \le \phi(0) + c_1 \alpha \, \phi'(0)$.",
        summary="Backtracking: halves the step until the loss falls enough.",
    ),
    "quadratic": SearchEntry(
        "Quadratic fit",
        quadratic,
        "Go to the minimum of a fitted parabola until the Armijo condition holds.",
        summary="Fits a parabola along the direction and goes to its minimum.",
    ),
    "wolfe": SearchEntry(
        "Wolfe",
        wolfe,
        r"Meet the Armijo condition, and $|\phi'(\alpha)| \le c_2 |\phi'(0)|$.",
        summary="Takes a step that lowers the loss enough and also flattens the slope.",
    ),
    "damping": SearchEntry(
        "Adaptive damping",
        damping,
        r"Try a fifth of the last $\mu$; raise it until the loss falls.",
        (),
        summary="Lowers the damping after a successful step, and raises it after a failed one.",
    ),
}
LINE_SEARCHES = ("fixed", "auto", "bisection", "armijo", "quadratic", "wolfe")

SOLVERS = {
    "exact": SolverEntry(
        "Exact",
        exact,
        r"$d = \theta^* - \theta$, with $\theta^*$ from a factorisation",
        (),
        needs=Capability.NONE,
        summary="Computes the best fit directly, with no steps to watch.",
    ),
    "gradient": SolverEntry(
        "Gradient descent",
        gradient,
        r"$d = -\nabla J(\theta)$",
        LINE_SEARCHES,
        summary="Takes each step along the negative gradient, the steepest way downhill.",
    ),
    "stochastic": SolverEntry(
        "Stochastic gradient",
        gradient,
        r"$d = -\nabla J(\theta)$ from one row",
        options=("seed",),
        needs=Capability.BATCHES,
        batch=1,
        summary="Uses the gradient of one random row at each step: cheap, but noisy.",
    ),
    "minibatch": SolverEntry(
        "Mini-batch",
        gradient,
        r"$d = -\nabla J(\theta)$ from one batch",
        options=("batch_size", "seed"),
        needs=Capability.BATCHES,
        summary="Uses the gradient of a few random rows at each step.",
    ),
    "newton": SolverEntry(
        "Newton",
        newton,
        r"$d = -H^{-1} \nabla J(\theta)$",
        ("fixed", "bisection", "armijo", "quadratic", "wolfe"),
        suggest.unit,
        needs=Capability.HESSIAN,
        summary="Uses the Hessian to step to the minimum of a quadratic approximation.",
    ),
    "modified-newton": SolverEntry(
        "Modified Newton",
        modified_newton,
        r"$d = -(H + \mu D)^{-1} \nabla J(\theta)$, with $\mu = 0$ if $H$ is positive definite",
        ("armijo", "fixed", "bisection", "quadratic", "wolfe"),
        suggest.unit,
        needs=Capability.HESSIAN,
        summary="Newton's method, with a safeguard for an indefinite or singular Hessian.",
    ),
    "gauss-newton": SolverEntry(
        "Gauss–Newton",
        gauss_newton,
        r"$d = -(X^T X)^{-1} X^T (h - y)$, where $X$ is the Jacobian of $h$",
        ("armijo", "fixed", "auto", "bisection", "quadratic", "wolfe"),
        suggest.unit,
        needs=Capability.RESIDUALS,
        summary="Linearises the curve in its parameters, and steps to that linear fit.",
    ),
    "levenberg-marquardt": SolverEntry(
        "Levenberg–Marquardt",
        levenberg_marquardt,
        r"$\Delta\theta = -(X^T X + \mu D)^{-1} X^T (h - y)$, "
        r"where $X$ is the Jacobian of $h$ and $D$ is the diagonal of $X^T X$",
        ("damping", "fixed"),
        lambda curvature: 1.0,  # halves the Gauss–Newton step, so that the run can be watched
        needs=Capability.RESIDUALS,
        symbol="μ",
        summary="Gauss–Newton with damping μ. The usual choice for curves.",
    ),
    "lbfgs": SolverEntry(
        "L-BFGS",
        lbfgs,
        r"$d = -B^{-1} \nabla J(\theta)$, with $B$ built from the last steps",
        ("wolfe", "fixed", "bisection", "armijo", "quadratic"),
        suggest.unit,
        ("memory",),
        summary="A quasi-Newton method: estimates the Hessian from the last few steps.",
    ),
    "momentum": SolverEntry(
        "Momentum",
        momentum,
        r"$d \leftarrow \beta d - \nabla J(\theta)$",
        alpha=suggest.for_momentum,
        options=("momentum",),
        summary="Keeps some of its speed from step to step, like a rolling ball.",
    ),
    "nesterov": SolverEntry(
        "Nesterov",
        nesterov,
        r"$d \leftarrow \beta d - \nabla J(\theta + \alpha \beta d)$",
        alpha=suggest.for_momentum,
        options=("momentum",),
        summary="Momentum, with the gradient evaluated at a point ahead.",
    ),
    "adagrad": SolverEntry(
        "AdaGrad",
        adagrad,
        r"$s \leftarrow s + (\nabla J)^2$, $d = -\nabla J / \sqrt{s}$",
        alpha=suggest.half_of_the_way,
        summary="Gives each coefficient its own learning rate, which only decreases.",
    ),
    "rmsprop": SolverEntry(
        "RMSProp",
        rmsprop,
        r"$s \leftarrow 0.9 s + 0.1 (\nabla J)^2$, $d = -\nabla J / \sqrt{s}$",
        alpha=suggest.tenth_of_the_way,
        decay=0.03,  # with a constant α it oscillates round the optimum
        summary="Gives each coefficient its own learning rate, from its recent gradients.",
    ),
    "adam": SolverEntry(
        "Adam",
        adam,
        r"$v \leftarrow \beta v + (1 - \beta) \nabla J$, "
        r"$s \leftarrow 0.999 s + 0.001 (\nabla J)^2$, $d = -\hat{v} / \sqrt{\hat{s}}$",
        alpha=suggest.tenth_of_the_way,
        options=("momentum",),
        summary="Momentum, with a separate learning rate for each coefficient.",
    ),
    "conjugate": SolverEntry(
        "Conjugate gradient",
        conjugate,
        r"$d \leftarrow \beta d - \nabla J(\theta)$, with Polak and Ribière's $\beta$",
        ("wolfe", "bisection", "armijo", "quadratic"),
        c2=0.1,  # conjugacy needs a nearly exact search
        summary="Chooses each direction so that it does not undo the earlier steps.",
    ),
    "proximal": SolverEntry(
        "Proximal gradient",
        proximal,
        r"$\theta \leftarrow \mathrm{prox}(\theta - \alpha \nabla J(\theta))$: "
        r"a gradient step, then each coefficient is shrunk by $\alpha \lambda$, or to 0",
        ("fixed", "armijo"),
        needs=Capability.PROX,
        summary="Takes a gradient step, then shrinks each coefficient to suit the lasso.",
    ),
    "fista": SolverEntry(
        "FISTA",
        fista,
        r"$v = \theta + \beta (\theta - \theta_\text{previous})$, "
        r"$\theta \leftarrow \mathrm{prox}(v - \alpha \nabla J(v))$",
        needs=Capability.PROX,
        summary="Proximal gradient descent with momentum.",
    ),
    "coordinate": SolverEntry(
        "Coordinate descent",
        coordinate,
        r"$\theta_j \leftarrow \mathrm{prox}(\theta_j - \alpha \, \partial_j J / c_j)$ "
        r"for one $j$ in turn, where $c_j$ bounds the curvature along $\theta_j$",
        alpha=suggest.unit,
        needs=Capability.PROX,
        summary="Moves one coefficient at a time.",
    ),
}


def solvers_for(objective: Objective) -> list[str]:
    """The names of the solvers that can minimise this objective."""
    return [name for name, solver in SOLVERS.items() if solver.needs in objective.offers]
