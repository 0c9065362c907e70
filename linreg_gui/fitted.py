"""The result that Python programs get."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from linreg_gui.optim.state import Status
from linreg_gui.study.results.new_rows import read_new_rows
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.sections import SECTIONS
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit:
    """A fitted model. `print` gives the command's table, and a notebook shows it as HTML."""

    def __init__(self, study: Study, result: Result, sources: tuple[object, ...] = ()) -> None:
        """`sources` are the files that were read, which `save` refuses to write to."""
        self._study, self._result, self._sources = study, result, sources

    @property
    def status(self) -> Status:
        """A string such as "converged"."""
        return self._result.status

    @property
    def iterations(self) -> int:
        return self._result.iterations

    @property
    def loss(self) -> float:
        return self._result.loss

    @property
    def coefficients(self) -> list[dict[str, Any]]:
        """For each term: `term`, `estimate`, `std_error`, `p_value`, `ci_low`, `ci_high`, …"""
        return self._result.coefficients

    @property
    def statistics(self) -> dict[str, Any]:
        return self._result.statistics

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in self._result.notes]

    @property
    def settings(self) -> Settings:
        """The settings that were used, as attributes, with automatic choices filled in."""
        return self._result.settings

    def to_dict(self) -> dict[str, Any]:
        """The exported JSON."""
        return self._result.to_dict()

    def best(self) -> Fit:
        """The exact fit of the same problem."""
        best = self._result.best()
        return self if best is self._result else Fit(self._study, best, self._sources)

    def predict(self, new_rows: Any) -> dict[str, Any]:
        """An array for each of `value`, `ci_low`, `ci_high`, `pi_low`, `pi_high`, `extrapolated`.

        `new_rows` is a path, a frame or a mapping of names to arrays. Each array has an entry for
        each of its rows, which is NaN where there is no such figure.
        """
        return self._result.predict(read_new_rows(self._result.problem.design, new_rows))

    def figure(self, chart: str = "fit", **style: Any) -> Figure:
        """Draw a chart as a matplotlib `Figure`, which you can go on editing.

        `chart` is a name such as "fit" or "residuals". The keywords are figure options, such as
        `width=8.5`, `log_x=True` or `y_label="A_{405}"`.
        """
        from linreg_gui.export.figure_files import draw_chart

        return draw_chart(self._study, self._result, chart, style).editable()

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        table: str | None = None,
        chart: str | None = None,
        **style: Any,
    ) -> None:
        """Write .json, .csv, .html, .tex, .py, .txt, .linreg, .png, .pdf or .svg, by the extension.

        A .csv holds the `table` "parameters", "predictions", "history", "data", "groups",
        "effects", "means", "slopes", "differences" or "derived". A figure takes the arguments of
        `figure`.
        """
        from linreg_gui.export import files

        files.check_target(path, *self._sources)
        files.write(path, self._study, self._result, table, chart=chart, style=style)

    def __str__(self) -> str:
        from linreg_gui.export.text import as_text

        return as_text(self._result).rstrip()

    def __repr__(self) -> str:
        return repr(self._result)

    def _repr_html_(self) -> str:
        from linreg_gui.export.html_tables import for_notebook

        return for_notebook(self._result)

    def __getattr__(self, name: str) -> Any:
        """Any section of the JSON, computed when first read, or else the result's attribute."""
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in SECTIONS:
            return getattr(self._result, name)
        setattr(self, name, value := self._result.section(name))
        return value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *SECTIONS})
