"""Keeping the meaning of expressions when a step gives levels other names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table, closest
from linreg_gui.design.expression import Apply
from linreg_gui.design.expression.binding import condition_on, kind_of, rows_meeting
from linreg_gui.design.expression.operations import Precedence
from linreg_gui.design.expression.parser import Parser
from linreg_gui.design.expression.tokens import quote_text
from linreg_gui.design.expression.tree import Span, Text, walk
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.step import Step
from linreg_gui.preparation.table import StepError, prepared

_LEVEL_IN_NAME = re.compile(r"\[([^]]*)\]")


class LevelChange(NamedTuple):
    """The same rows and columns, before and after some levels were renamed or merged."""

    step: Step  # which an error names
    before: Table
    after: Table

    def through(self, step: Step) -> tuple[Step, "LevelChange"]:
        """Adapt a later step to the new names. Also return the change as it is after that step."""
        new = step
        if isinstance(step, Compute):
            new = replace(step, expression=self.in_expression(step.expression))
        tables = prepared(self.before, (step,)), prepared(self.after, (new,))
        return new, LevelChange(self.step, *tables)

    def level(self, column: str, level: str) -> str:
        """The new name of a level. Any other text is returned as it is."""
        old = self.before.by_name.get(closest(column, self.before.by_name))
        if old and (known := closest(level, old.levels)) in old.levels:
            for row in np.flatnonzero(old.values == old.levels.index(known))[:1].tolist():
                return level if (new := self.after[old.name].text(row)) == known else new
        return level

    def in_coefficients(self, text: str, groups: str | None) -> str:
        """Rename the levels in names such as size[S], and in Km[treated] if there are `groups`."""

        def renamed(found: re.Match[str]) -> str:
            named = (name for name in self.before.by_name if text.endswith(name, 0, found.start()))
            return f"[{self.level(groups or max(named, key=len, default=''), found[1])}]"

        return _LEVEL_IN_NAME.sub(renamed, text)

    def in_expression(self, text: str) -> str:
        """Rename the levels in each comparison. Refuse one that would then select other rows."""
        if text in self.before.by_name:  # weights may be a bare name, with any characters
            return text
        names: dict[Span, str] = {}
        comparisons = list(self._comparisons(text))
        for start, end in comparisons:
            bound = condition_on(self.before, text[start:end])
            for node in walk(bound):
                if isinstance(node, Apply) and node.operation in ("==", "!=", "in"):
                    names |= self._new_names(node, start)
        for start, end in comparisons:
            old, new = text[start:end], _replaced(text, names, start, end)
            rows = rows_meeting(self.before, condition_on(self.before, old))
            after = rows_meeting(self.after, condition_on(self.after, new))
            if not np.array_equal(rows, after, equal_nan=True):
                message = f"The condition “{old}” would select other rows. Change it first."
                raise StepError(self.step, InputError(message))
        return _replaced(text, names, 0, len(text))

    def _new_names(self, comparison: Apply, offset: int) -> dict[Span, str]:
        """Map the span of each renamed level in a comparison to its new name, in quotes."""
        columns = [n for n in comparison.names if self.before[n].kind == "text"]
        return {
            (offset + node.span[0], offset + node.span[1]): quote_text(new)
            for node in comparison.operands
            if isinstance(node, Text)
            and len(columns) == 1
            and (new := self.level(columns[0], node.text)) != node.text
        }

    def _comparisons(self, text: str) -> Iterator[Span]:
        """Find the comparisons of categories, in a text that may also be a formula."""
        parser = Parser(text, self.before.by_name)
        for place, token in enumerate(parser.tokens):
            parser.place = place
            with suppress(InputError):
                found = parser.expression(Precedence.COMPARISON)
                if token.kind != "sign" and isinstance(found, Apply):
                    bound = condition_on(self.before, parser.typed(span := parser.span_from(token)))
                    if any(kind_of(node, self.before) == "text" for node in walk(bound)):
                        yield span


def _replaced(text: str, names: dict[Span, str], start: int, end: int) -> str:
    """The part of `text` from `start` to `end`, with these spans replaced."""
    part = text[start:end]
    for (first, last), name in sorted(names.items(), reverse=True):
        if start <= first < end:
            part = part[: first - start] + name + part[last - start :]
    return part
