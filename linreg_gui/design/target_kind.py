"""The kinds of target. Charts and reports declare what differs between them in tables."""

from typing import Literal

from linreg_gui.design.matrix import Design

TargetKind = Literal["number", "binary", "proportion", "multiclass"]
"""A "binary" row is in one of two classes, and a "proportion" row has successes out of trials."""


def target_kind(design: Design) -> TargetKind:
    if not design.classes:
        return "number"
    if design.trials is not None:
        return "proportion"
    return "binary" if len(design.classes) == 2 else "multiclass"
