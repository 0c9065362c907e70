"""A table of labelled estimates, which is what each function of this package returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count
from linreg_gui.core.notes import Note, Remark
from linreg_gui.inference.notes import NOT_ESTIMABLE
from linreg_gui.inference.quantity import Estimate

Labels = Mapping[str, str | None]
Kind = Literal["effects", "means", "slopes", "differences", "derived"]


@dataclass(frozen=True, eq=False)
class EstimateTable:
    """Rows of labels and numbers, both by their JSON keys. NaN marks what does not exist."""

    kind: Kind
    labels: Sequence[Labels] = ()
    columns: Mapping[str, Floats] = field(default_factory=dict)  # each is (rows,)
    predictor: str = ""  # whose means or slopes these are
    group: str = ""  # the category within whose levels they are
    remarks: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def notes(self) -> list[Note]:
        """The remarks, and why any estimates are absent."""
        absent = int(np.isnan(self.columns["estimate"]).sum()) if self.labels else 0
        if not absent or self.kind in ("derived", "differences"):
            return list(self.remarks)
        subject = f"{count(absent, self.kind[:-1])} {'is' if absent == 1 else 'are'}"
        return [*self.remarks, Remark(f"{subject} not estimable: {NOT_ESTIMABLE}.")]


def wald_columns(estimate: Estimate, level: float) -> dict[str, Floats]:
    """The estimates with their errors, intervals and tests of 0, each flattened to (rows,)."""
    interval = estimate.interval(level)
    columns = {
        "estimate": estimate.value,
        "std_error": estimate.std_error,
        "ci_low": interval.low,
        "ci_high": interval.high,
        "p_value": estimate.p_value,
    }
    return {key: values.ravel() for key, values in columns.items()}


def for_each_class(classes: Sequence[str], labels: Sequence[Labels]) -> list[Labels]:
    """Repeat the labels for each class, if there are more than two classes."""
    if len(classes) <= 2:
        return list(labels)
    return [{"class": name, **label} for name in classes for label in labels]
