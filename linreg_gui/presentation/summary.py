"""A result in sentences: what was fitted, how the fit ended, and what a reader should know."""

from linreg_gui.core.formatting import count, format_number, rows_named
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.matrix import Design
from linreg_gui.models.catalogue import MODELS
from linreg_gui.study.result import Result

MOST_ROWS_IN_A_NOTE = 30
UNITS = {"date": "days from 1970-01-01", "duration": "days"}


def heading(result: Result) -> str:
    design = result.problem.design
    target = design.formula.target_name + (f" = {design.classes[1]}" if design.classes else "")
    weights = f", weighted by {result.settings.weights}" if result.settings.weights else ""
    return f"{MODELS[result.settings.model].label} regression of {target}{weights}"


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


def score_line(result: Result) -> str:
    """How well the new rows were predicted, if they hold the target."""
    return ""


def conventions(design: Design) -> list[str]:
    """What a reader needs to know to make sense of the terms."""
    told = [
        f"“{name}” counts in {UNITS[kind]}."
        for name in dict.fromkeys((design.formula.y, *design.values))
        if (kind := design.table[name].kind) in UNITS
    ]
    baselines = design.basis.baselines.items()
    return told + [f"The baseline of “{name}” is {level}." for name, level in baselines]


def all_notes(result: Result) -> list[Note]:
    """The result's notes, every excluded row if one of those lists only some, and conventions."""
    notes: list[Note] = [note if isinstance(note, Note) else Remark(note) for note in result.notes]
    if len(excluded := result.settings.exclude) > MOST_ROWS_IN_A_NOTE:
        notes.append(Remark(f"Excluded: {rows_named(excluded, len(excluded))}."))
    return notes + [Remark(text) for text in conventions(result.problem.design)]
