"""Every solver and search. The window and the command build their choices from here."""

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
    label: str
    search: Search
    rule: str
    options: tuple[str, ...] = ("c1",)  # the settings that it reads, besides α
    summary: str = ""  # one plain sentence


@dataclass(frozen=True)
class SolverEntry:
    label: str
    direction: Direction
    rule: str
    searches: tuple[str, ...] = ("fixed",)  # the natural one first
    alpha: Callable[[suggest.Curvature], float] = suggest.watchable
    options: tuple[str, ...] = ()  # the settings that it reads, besides α
    decay: float = 0.0
    c2: float = 0.9
    needs: Capability = Capability.SMOOTH
    batch: int | None = None  # rows a step, if the solver fixes that; else see `options`
    symbol: str = "α"  # of the number that the `alpha` setting and a state's `alpha` hold
    summary: str = ""  # one plain sentence

    @property
    def steepest(self) -> bool:
        """Whether each step is along the gradient of all rows, with nothing remembered."""
        return self.direction in (gradient, proximal) and Capability.BATCHES not in self.needs


SEARCHES = {
    "fixed": SearchEntry(
        "Fixed α",
        fixed,
        "Every step uses α as it is.",
        ("decay",),
        summary="Every step is α times the direction, whatever comes of it.",
    ),
    "auto": SearchEntry(
        "Auto α",
        auto,
        "α = sᵀs / sᵀΔ∇J from the last step, cut back if the loss rises too far.",
        summary="Learns a good α from how the slope changed over the last step.",
    ),
    "bisection": SearchEntry(
        "Bisection",
        bisection,
        "Double α until h′ > 0, then halve the bracket to h′ = 0.",
        (),
        summary="Finds the lowest point along the direction, at the cost of many trials.",
    ),
    "armijo": SearchEntry(
        "Armijo",
        armijo,
        "Halve α until h(α) ≤ h(0) + c₁αh′(0).",
        summary="Halves the step until the loss falls enough.",
    ),
    "quadratic": SearchEntry(
        "Quadratic fit",
        quadratic,
        "Go to the lowest point of a parabola until Armijo holds.",
        summary="Fits a parabola along the direction and goes to its lowest point.",
    ),
    "wolfe": SearchEntry(
        "Wolfe",
        wolfe,
        "Find α where Armijo holds and |h′(α)| ≤ c₂|h′(0)|.",
        summary="Takes a step that lowers the loss enough and also flattens the slope.",
    ),
    "damping": SearchEntry(
        "Adaptive damping",
        damping,
        "Try a fifth of the last μ; raise it until the loss falls.",
        (),
        summary="Eases the brake while steps succeed, and tightens it when one fails.",
    ),
}
LINE_SEARCHES = ("fixed", "auto", "bisection", "armijo", "quadratic", "wolfe")

SOLVERS = {
    "exact": SolverEntry(
        "Exact",
        exact,
        "d = θ* − θ, with θ* from a factorisation",
        (),
        needs=Capability.NONE,
        summary="Goes straight to the answer, with no steps to watch.",
    ),
    "gradient": SolverEntry(
        "Gradient descent",
        gradient,
        "d = −∇J(θ)",
        LINE_SEARCHES,
        summary="Steps straight downhill, again and again.",
    ),
    "stochastic": SolverEntry(
        "Stochastic gradient",
        gradient,
        "d = −∇J(θ) from one row",
        options=("seed",),
        needs=Capability.BATCHES,
        batch=1,
        summary="Steps downhill for one random row at a time: cheap, but noisy.",
    ),
    "minibatch": SolverEntry(
        "Mini-batch",
        gradient,
        "d = −∇J(θ) from one batch",
        options=("batch_size", "seed"),
        needs=Capability.BATCHES,
        summary="Steps downhill for a few random rows at a time.",
    ),
    "newton": SolverEntry(
        "Newton",
        newton,
        "d = −H⁻¹∇J(θ)",
        ("fixed", "bisection", "armijo", "quadratic", "wolfe"),
        suggest.unit,
        needs=Capability.HESSIAN,
        summary="Uses the curvature to jump to the bottom of a matching bowl.",
    ),
    "modified-newton": SolverEntry(
        "Modified Newton",
        modified_newton,
        "d = −(H + μD)⁻¹∇J(θ), with μ = 0 while H can be trusted",
        ("armijo", "fixed", "bisection", "quadratic", "wolfe"),
        suggest.unit,
        needs=Capability.HESSIAN,
        summary="Newton's method, with a safeguard for where the curvature misleads.",
    ),
    "gauss-newton": SolverEntry(
        "Gauss–Newton",
        gauss_newton,
        "d = −(XᵀX)⁻¹Xᵀ(h − y), where X holds the slopes ∂h/∂θ of the rows",
        ("armijo", "fixed", "auto", "bisection", "quadratic", "wolfe"),
        suggest.unit,
        needs=Capability.RESIDUALS,
        summary="Treats the curve as straight in its parameters and jumps to that fit.",
    ),
    "levenberg-marquardt": SolverEntry(
        "Levenberg–Marquardt",
        levenberg_marquardt,
        "θ ← θ − (XᵀX + μD)⁻¹Xᵀ(h − y), where X holds the slopes ∂h/∂θ and D is XᵀX's diagonal",
        ("damping", "fixed"),
        lambda curvature: 1.0,  # halves the Gauss–Newton step, so that the walk can be watched
        needs=Capability.RESIDUALS,
        symbol="μ",
        summary="Gauss–Newton with a brake, μ. The usual choice for curves.",
    ),
    "lbfgs": SolverEntry(
        "L-BFGS",
        lbfgs,
        "d = −B⁻¹∇J(θ), with B built from the last steps",
        ("wolfe", "fixed", "bisection", "armijo", "quadratic"),
        suggest.unit,
        ("memory",),
        summary="Learns the curvature from its last few steps.",
    ),
    "momentum": SolverEntry(
        "Momentum",
        momentum,
        "d = βd − ∇J(θ)",
        alpha=suggest.heavy,
        options=("momentum",),
        summary="Keeps some of its speed from step to step, like a rolling ball.",
    ),
    "nesterov": SolverEntry(
        "Nesterov",
        nesterov,
        "d = βd − ∇J(θ + αβd)",
        alpha=suggest.heavy,
        options=("momentum",),
        summary="Momentum that looks ahead before it steps.",
    ),
    "adagrad": SolverEntry(
        "AdaGrad",
        adagrad,
        "s = s + (∇J)²,  d = −∇J / √s",
        alpha=suggest.half_of_the_way,
        summary="Gives each coefficient its own step size, which only ever shrinks.",
    ),
    "rmsprop": SolverEntry(
        "RMSProp",
        rmsprop,
        "s = 0.9s + 0.1(∇J)²,  d = −∇J / √s",
        alpha=suggest.tenth_of_the_way,
        decay=0.03,  # with a constant α it circles the optimum for ever
        summary="Gives each coefficient its own step size, from its recent slopes.",
    ),
    "adam": SolverEntry(
        "Adam",
        adam,
        "m = βm + (1 − β)∇J,  s = 0.999s + 0.001(∇J)²,  d = −m̂ / √ŝ",
        alpha=suggest.tenth_of_the_way,
        options=("momentum",),
        summary="Momentum, with a step size of its own for each coefficient.",
    ),
    "conjugate": SolverEntry(
        "Conjugate gradient",
        conjugate,
        "d = βd − ∇J(θ), with Polak and Ribière's β",
        ("wolfe", "bisection", "armijo", "quadratic"),
        c2=0.1,  # conjugacy needs a nearly exact search
        summary="Picks each direction so as not to undo the ones before.",
    ),
    "proximal": SolverEntry(
        "Proximal gradient",
        proximal,
        "θ ← prox(θ − α∇J(θ)): a gradient step, then each coefficient is shrunk by αλ, or to 0",
        ("fixed", "armijo"),
        needs=Capability.PROX,
        summary="Steps downhill, then pulls each coefficient towards zero. Made for the lasso.",
    ),
    "fista": SolverEntry(
        "FISTA",
        fista,
        "z = θ + β(θ − previous θ),  θ ← prox(z − α∇J(z))",
        needs=Capability.PROX,
        summary="Proximal steps with momentum.",
    ),
    "coordinate": SolverEntry(
        "Coordinate descent",
        coordinate,
        "θⱼ ← prox(θⱼ − α ∂ⱼJ / cⱼ) for one j in turn, where cⱼ bounds the curvature along θⱼ",
        alpha=suggest.unit,
        needs=Capability.PROX,
        summary="Moves one coefficient at a time.",
    ),
}


def solvers_for(objective: Objective) -> list[str]:
    """Those whose needs the objective meets."""
    return [name for name, solver in SOLVERS.items() if solver.needs in objective.offers]
