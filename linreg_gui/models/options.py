"""The options that define an objective."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class ObjectiveOptions:
    """The penalties and scaling, which define the objective together with the data and family."""

    penalties: Mapping[str, float] = field(default_factory=dict)  # each λ that is above 0
    ridge_scale: str = "standardized"
    standardize: bool = True
    loss: str = "mean"

    def with_penalty(self, name: str, strength: float) -> ObjectiveOptions:
        penalties = {**self.penalties, name: strength}
        return replace(self, penalties={name: λ for name, λ in penalties.items() if λ})
