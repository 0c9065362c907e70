"""Notes on aliased terms and on separation."""

from dataclasses import dataclass

from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Note
from linreg_gui.linalg.reduction import Reduction

ADD_RIDGE = Fix("Add a ridge penalty", {"ridge": 1.0})
MAX_DROPPED = 10


@dataclass(frozen=True)
class DroppedTerms(Note):
    """Aliased terms: those that are linear combinations of earlier ones."""

    terms: tuple[tuple[str, tuple[str, ...]], ...]  # the first few, with the terms each repeats
    total: int
    can_shrink: bool

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (ADD_RIDGE,) if self.can_shrink and any(others for _, others in self.terms) else ()

    def __str__(self) -> str:
        sentences = []
        for name, others in self.terms:
            cause = f"repeats {listing(others, len(others))}" if others else "is constant"
            sentences.append(f"{name} {cause}, so the fit is made without it.")
        if more := self.total - len(self.terms):
            sentences.append(f"{more} more terms are dropped for the same reason.")
        if self.fixes:
            sentences.append("A ridge penalty would let them share the effect.")
        return " ".join(sentences)


@dataclass(frozen=True)
class EmptyCells(Note):
    """Terms of an interaction whose combination of levels no row has."""

    names: tuple[str, ...]  # the first few
    total: int

    def __str__(self) -> str:
        return (
            f"No row has the levels {listing(self.names, self.total)}, so there is no coefficient "
            f"for {'that empty cell' if self.total == 1 else 'those empty cells'}."
        )


def dropped_terms(reduction: Reduction, *, can_shrink: bool) -> tuple[Note, ...]:
    """Notes that name each term without a coefficient, and say why it has none."""
    factor, terms = reduction.factor, reduction.factor.design.basis.terms
    empty = [i for i in reduction.repeats if not (terms[i].powers or factor.x[:, i].any())]
    others = sorted(reduction.repeats.keys() - set(empty))
    notes: list[Note] = []
    if empty:
        notes.append(EmptyCells(tuple(terms[i].name for i in empty[:MAX_DROPPED]), len(empty)))
    if others:
        repeats = tuple(
            (terms[index].name, tuple(terms[other].name for other in reduction.repeated_by(index)))
            for index in others[:MAX_DROPPED]
        )
        notes.append(DroppedTerms(repeats, len(others), can_shrink))
    return tuple(notes)


@dataclass(frozen=True)
class Separation(Note):
    cause: str  # the family's `separation`
    complete: bool

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (Fix("Add a penalty", ADD_RIDGE.changes),)

    def __str__(self) -> str:
        how = "perfectly (complete" if self.complete else "except on a boundary (quasi-complete"
        cause = self.cause.format(how=f"{how} separation)")
        return f"{cause}, so the coefficients grow without end and no finite estimate exists."
