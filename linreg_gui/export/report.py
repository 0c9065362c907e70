"""A self-contained HTML report: tables, plots, notes and settings."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape

from linreg_gui.charts.convergence import convergence_chart
from linreg_gui.charts.diagnostics import DIAGNOSTICS, diagnostic_chart, diagnostics_for
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.equation import equation
from linreg_gui.charts.roc import roc_chart
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.export.svg import FigureStyle, draw
from linreg_gui.presentation import result_tables, summary
from linreg_gui.study.result import Result
from linreg_gui.study.settings import SETTINGS
from linreg_gui.study.study import Study
from linreg_gui.version import VERSION

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h2 { margin: 1.8rem 0 .5rem; font-size: 1.2rem }
h3 { margin: .8rem 0 0; font-size: 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #e1e5ea }
th { border-color: #1c2330 } th:first-child, td:first-child { text-align: left; padding-left: 0 }
svg { max-width: 100%; height: auto } footer { color: #5b6472; margin-top: 2rem }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(26rem, 1fr)); gap: 0 1rem }
section { break-inside: avoid }
"""


def html_table(grid: result_tables.TextTable) -> str:
    head = "".join(f"<th>{escape(text)}</th>" for text in grid.headings)
    rows = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in grid.rows)
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f"<h2>{escape(grid.title)}</h2>\n<table>\n<tr>{head}</tr>\n{body}\n</table>"


def _plots(study: Study, scene: Scene) -> Iterator[tuple[str, Chart, Scene]]:
    if study.run.head.iteration > 1:
        view = replace(scene.view, quantity="loss")
        yield f"The run of {study.run.segments[-1].label}", convergence_chart, Scene(study, view)
    if study.problem.design.classes:
        yield "ROC curve", roc_chart, scene
    for name in diagnostics_for(study.problem):
        view = replace(scene.view, diagnostic=name)
        yield DIAGNOSTICS[name][0], diagnostic_chart, replace(scene, view=view)


def scene_of(study: Study, result: Result) -> Scene:
    """The study as it looks at the step that `result` describes."""
    alone = replace(study, others=(), racing=frozenset())
    return Scene(alone.showing(result.run, result.iterations), study.view, answer=result.exact)


def as_html(study: Study, result: Result) -> str:
    scene, table = scene_of(study, result), study.table
    banded = replace(scene, view=replace(scene.view, bands=True))
    plots = list(_plots(study, scene))
    pictures = []
    for index, (title, chart, shown) in enumerate(plots):
        with progress.stage(index, len(plots)):
            try:
                picture = draw(chart, shown, FigureStyle(480, 340)).svg
            except InputError as error:
                picture = f"<p>{escape(str(error))}</p>"
        pictures.append(f"<section><h3>{escape(title)}</h3>\n{picture}</section>")
    chosen = [
        [name, ", ".join(map(str, value)) if isinstance(value, list) else str(value)]
        for name, value in result.settings.to_dict().items()
        if name in ("model", "solver", "loss")
        or getattr(result.settings, name) != SETTINGS[name].default
    ]
    chosen += [[f"at step {at}", text] for at, text in result.run.changes if at < result.iterations]
    chosen = [["excluded row numbers" if name == "exclude" else name, v] for name, v in chosen]
    notes = "".join(f"<li>{escape(str(note))}</li>" for note in summary.all_notes(result))
    formula = equation(result.problem, result.raw, whole=True)
    title = escape(summary.heading(result))
    parts = [
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style></head>\n<body>',
        f"<h1>{title}</h1>",
        f"<p>{escape(table.name + f' ({table.summary})' * bool(table.summary))}<br>",
        f"{escape(summary.status_line(result))}</p>",
        f"<p><strong>{escape(formula)}</strong></p>" * bool(result.coefficients),
        f"<ul>{notes}</ul>" * bool(notes),
        draw(fit_chart, banded, FigureStyle(900, 500)).svg,
        *map(html_table, result_tables.grids(result)),
        '<h2>Diagnostics</h2>\n<div class="plots">',
        *pictures,
        "</div>",
        html_table(result_tables.TextTable("Settings", ["Setting", "Value"], chosen)),
        f"<footer>Other settings are the defaults. Made with linreg-gui {VERSION}.</footer>",
        "</body>\n</html>\n",
    ]
    return "\n".join(parts)
