"""What the models have to tell about a fit."""

from dataclasses import dataclass

from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Note
from linreg_gui.linalg.reduction import Reduction

ADD_RIDGE = Fix("Add a ridge penalty", {"ridge": 1.0})
MAX_DROPPED = 10


@dataclass(frozen=True)
class DroppedTerms(Note):
    terms: tuple[
        tuple[str, tuple[str, ...]], ...
    ]  # the first few, with the terms that each repeats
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


def dropped_terms(reduction: Reduction, *, can_shrink: bool) -> tuple[Note, ...]:
    if not reduction.repeats:
        return ()
    names = reduction.factor.design.basis.names
    terms = tuple(
        (names[index], tuple(names[other] for other in reduction.repeated_by(index)))
        for index in list(reduction.repeats)[:MAX_DROPPED]
    )
    return (DroppedTerms(terms, len(reduction.repeats), can_shrink),)


@dataclass(frozen=True)
class Separation(Note):
    cause: str  # the loss's `separation`
    complete: bool

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (Fix("Add a penalty", ADD_RIDGE.changes),)

    def __str__(self) -> str:
        how = "perfectly (complete" if self.complete else "except on a boundary (quasi-complete"
        cause = self.cause.format(how=f"{how} separation)")
        return f"{cause}, so the coefficients grow without end and no finite estimate exists."
