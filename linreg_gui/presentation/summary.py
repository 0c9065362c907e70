"""A result in sentences: what was fitted, how the fit ended, and what a reader should know."""

from linreg_gui.core.formatting import count, format_number, rows_named
from linreg_gui.design.matrix import Design
from linreg_gui.study.result import Result
from linreg_gui.study.settings import MODELS


def heading(result: Result) -> str:
    design = result.problem.design
    target = design.formula.y + (f" = {design.classes[1]}" if design.classes else "")
    weights = f", weighted by {result.settings.weights}" if result.settings.weights else ""
    return f"{MODELS[result.settings.model]} regression of {target}{weights}"


def rows_line(result: Result) -> str:
    design = result.problem.design
    left_out = len(design.table) - len(design)
    used = f"{count(len(design), 'row')} used"
    return f"{used}, {left_out:,} left out." if left_out else f"{used}."


def status_line(result: Result) -> str:
    """The method, how it ended, and the rows."""
    return (
        f"{result.run.segment_to(result.iterations).label}: {result.status.value} after "
        f"{count(result.iterations, 'step')}, {result.settings.loss} loss "
        f"{format_number(result.loss)}. {rows_line(result)}"
    )


def outcome(result: Result) -> str:
    """For a reader of the answer, who need not hear of a solver unless one was chosen."""
    return rows_line(result) if result.exact else status_line(result)


def conventions(design: Design) -> list[str]:
    """What a reader needs to know to make sense of the terms."""
    told = []
    for name, values in design.values.items():
        column = design.table[name]
        if column.kind == "date":
            told.append(f"“{name}” counts in days from 1970-01-01.")
        elif column.kind == "text":
            first = column.levels[int(values.min())]
            if not any((t.column, t.level) == (name, first) for t in design.basis.terms):
                told.append(f"The baseline of “{name}” is {first}.")
    return told


def all_notes(result: Result) -> list[str]:
    """The notes, and every excluded row if a note had room for only some."""
    excluded = result.settings.exclude
    listed = f"Excluded: {rows_named(excluded, len(excluded))}."
    return [*result.notes, *[listed] * (len(excluded) > 30), *conventions(result.problem.design)]
