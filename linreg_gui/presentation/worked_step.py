"""The step on show as a worked calculation, in the HTML that Qt's rich text knows."""

from html import escape

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count, format_number, listing, shortened, signed
from linreg_gui.optim.batches import next_batch
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.study.study import Study

MOST_TERMS = 30
THETA = "<i>θ</i><sub>{}</sub>"


def _number(value: float) -> str:
    return signed(format_number(value, 8))


def _table(names: list[str], columns: dict[str, Floats]) -> str:
    """A column for each term, as a hand calculation has it, unless there are many."""
    shown = [escape(shortened(name, 24)) for name in names[:MOST_TERMS]]
    grid = [["", *(f"<b>{name}</b>" for name in shown)]]
    grid += [[title, *map(_number, values[:MOST_TERMS])] for title, values in columns.items()]
    cell = '<td align="{}" style="white-space: nowrap; padding: 2px 7px">{}</td>'.format
    rows = (
        "<tr>" + cell("left", row[0]) + "".join(cell("right", text) for text in row[1:]) + "</tr>"
        for row in (grid if len(names) <= 3 else zip(*grid, strict=True))
    )
    more = f"<p>The first {MOST_TERMS} of {len(names)} terms.</p>" * (len(names) > MOST_TERMS)
    return f'<table cellspacing="0">{"".join(rows)}</table>{more}'


def _loss(study: Study) -> str:
    settings = study.settings
    weight = "<i>w<sub>i</sub></i> " * bool(settings.weights or settings.model == "local")
    h, y = "<i>θ</i><sup>T</sup><i>x<sub>i</sub></i>", "<i>y<sub>i</sub></i>"
    total = f"½ Σ {weight}({h} − {y})²"
    if settings.model == "logistic":
        total = f"Σ {weight}[log(1 + exp({h})) − {y} {h}]"
    total += " + ½ <i>λ</i>‖slopes‖²" * bool(settings.ridge)
    if settings.loss == "mean":
        total = f"({total}) / {format_number(study.problem.divisor, 8)}"
    units = "standardised terms" if settings.standardize else "the data's own units"
    return f"<p><i>J</i>(<i>θ</i>) = {total}, in {units}.</p>"


@np.errstate(all="ignore")
def worked_step(study: Study) -> str:
    state, before, problem = study.state, study.before, study.problem
    objective, at = problem.objective, state.iteration
    segment, new = study.run.segment_to(at), THETA.format(at)
    rule = f"<p>{escape(SOLVERS[segment.settled.solver].rule)}"
    if before is None:
        start = {new: state.theta, f"∇<i>J</i>({new})": state.gradient}
        loss = f"<p><i>J</i>({new}) = {_number(objective.floor + state.excess)}</p>"
        return f"<h3>The start</h3>{_table(problem.names, start)}{loss}{_loss(study)}"

    old, gradient = THETA.format(at - 1), before.gradient
    remarks = [escape(state.note)] * bool(state.note)
    if segment.method.batch is not None:
        rows = next_batch(objective.rows, segment.method.seed, before.drawn, segment.method.batch)
        gradient, design = objective.batch_gradient(before.theta, rows), problem.factor.design
        numbers = (design.table.numbers[design.rows[row]] for row in rows)
        remarks.append(
            f"∇<i>J</i> is from {count(len(rows), 'row')}: {listing(numbers, len(rows))}"
        )
    if segment.settled.search:
        remarks.append(escape(SEARCHES[segment.settled.search].rule))
    quantities = {
        old: before.theta,
        f"∇<i>J</i>({old})": gradient,
        "<i>d</i>": state.direction,
        "<i>α d</i>": state.alpha * state.direction,
        f"<b>{new}</b>": state.theta,
    }
    if problem.options.standardize:
        quantities["in data units"] = problem.theta_to_raw @ state.theta
    losses = (_number(objective.floor + each.excess) for each in (before, state))
    return (
        f"<h3>{new} = {old} + <i>α d</i>, &nbsp;with <i>α</i> = {_number(state.alpha)}</h3>"
        f"{rule}</p>{_table(problem.names, quantities)}"
        f"<p><i>J</i> goes from {next(losses)} to {next(losses)}.<br>{'<br>'.join(remarks)}</p>"
        f"{_loss(study)}"
    )
