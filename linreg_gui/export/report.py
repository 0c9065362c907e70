"""The report: a self-contained HTML page with a summary, figures, tables, checks and notes."""

from collections.abc import Iterator, Mapping
from html import escape

from linreg_gui.charts.catalogue import Entry, chart_named, charts_for
from linreg_gui.charts.scene import Scene
from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Note
from linreg_gui.export.figure_files import scene_of
from linreg_gui.export.figures.drawing import draw
from linreg_gui.export.html_tables import html_list, html_table
from linreg_gui.presentation import result_tables, summary
from linreg_gui.presentation.equations import Coefficients, equations
from linreg_gui.presentation.findings import findings
from linreg_gui.presentation.models_table import NamedFit, models_grid
from linreg_gui.presentation.result_tables import TextTable
from linreg_gui.study.actions.kept_fits import current_fit
from linreg_gui.study.results.effects import has_effects
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.settings.figure_style import style_of
from linreg_gui.study.study import Study
from linreg_gui.version import VERSION

DIGITS = 5
MAX_EQUATION_TERMS = 12
WIDE_TABLE = 8  # columns. A wider one has smaller text
MAX_SUMMARY_NOTES = 700  # characters, in the summary. Longer ones get a section
LONG_TABLE = 60  # rows. A longer one scrolls by itself
MAIN_FIGURE = {"width": 25.4, "height": 13.8, "text_size": 10.5}
SMALL_FIGURE = {"width": 12.4, "height": 9, "text_size": 9}
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff;
       max-width: 60rem; margin: 2.5rem auto; padding: 0 1.2rem; overflow-wrap: break-word }
h1 { margin: 0; font-size: 1.8rem; line-height: 1.25 }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.2rem; break-after: avoid }
h3 { margin: .8rem 0 0; font-size: 1rem }
p { margin: .5rem 0 } ul { margin: .5rem 0; padding-left: 1.2rem }
.quiet, footer, dt { color: #5b6472 } footer { margin-top: 2.5rem; font-size: .9rem }
.summary { margin: 1.4rem 0; padding: .7rem 1.2rem; background: #f4f6f9; border-radius: .5rem }
.warning { padding: .5rem 1rem; border-left: .3rem solid #d55e00; background: #fdf3ec }
.equation span { display: inline-block }
dl { display: flex; flex-wrap: wrap; gap: .4rem 2.4rem; margin: .8rem 0 .3rem }
dt { font-size: .85rem } dd { margin: 0; font-size: 1.4rem; font-weight: 600; white-space: nowrap }
.table { overflow: auto } .long { max-height: 40rem }
table { border-collapse: collapse; font-size: .95rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right; white-space: nowrap;
         border-bottom: 1px solid #e1e5ea }
.wide table { font-size: .8rem } .wide :is(th, td) + * { padding: .2rem .45rem }
.summary ul { color: #434c5a; font-size: .9rem }
th { border-color: #1c2330; background: #fff; position: sticky; top: 0 }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
.settings td, .settings th { text-align: left } .settings td:last-child { white-space: normal }
.models tbody tr:first-child td { white-space: normal }
svg { display: block; max-width: 100%; height: auto }
.plots { display: grid; gap: 0 1rem;
         grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)) }
figure { margin: 0; break-inside: avoid } tr { break-inside: avoid }
@media print { body { margin: 0; font-size: 10pt } .table { overflow: visible; max-height: none }
               table { font-size: 8pt } th { position: static }
               .plots { grid-template-columns: 1fr 1fr } }
"""


def _summary(result: Result, notes: list[Note]) -> Iterator[str]:
    if result.diagnosis and not result.converged:
        yield f'<p class="warning">{escape(result.diagnosis.message)}</p>'
        notes = [note for note in notes if str(note) != result.diagnosis.message]
    yield '<section class="summary">'
    if sentences := findings(result):
        yield f"<p>{escape(' '.join(sentences))}</p>"
    for line in summary.verdicts(result):
        yield "<p>" + escape(line).replace(" = ", "&nbsp;=&nbsp;") + "</p>"
    if 0 < len(result.coefficients) <= MAX_EQUATION_TERMS:
        for line in equations(result.problem, Coefficients(result.raw, result.scaled)):
            # A line may break before a sign, and never inside a term.
            text = (
                escape(line).replace(" + ", "</span> <span>+ ").replace(" − ", "</span> <span>− ")
            )
            yield f'<p class="equation"><span>{text}</span></p>'
    yield "<dl>"
    for figure in result.figures:
        if figure.headline and (value := result.statistics[figure.key]) is not None:
            text = result_tables.cell(figure.key, value, 4)
            yield f"<div><dt>{escape(figure.label)}</dt><dd>{escape(text)}</dd></div>"
    yield f"</dl>\n{html_list(notes)}</section>"


def _section(table: TextTable, style: str = "") -> str:
    sizes = {"long": len(table.rows) > LONG_TABLE, "wide": len(table.headings) > WIDE_TABLE}
    classes = " ".join(["table", style, *(name for name, holds in sizes.items() if holds)])
    return f'<h2>{escape(table.title)}</h2>\n<div class="{classes}">{html_table(table)}</div>'


def _models(study: Study) -> Iterator[str]:
    """Yield the table that compares the kept models with the reported one."""
    if study.kept_fits:
        fits = [NamedFit(fit.name, fit.answer) for fit in study.kept_fits]
        if current_fit(study) is None:
            fits.append(NamedFit("This model", study.answer))
        table, remarks = models_grid(fits, DIGITS)
        yield _section(table, "models")
        yield html_list(["Standard errors are in brackets.", *remarks])


def _figure(entry: Entry, options: Mapping[str, object]) -> str:
    """Draw a chart in its saved style, with `options` such as the size that the page needs."""
    heading = f"<h3>{escape(entry.title)}</h3>\n" if entry.title else ""
    style = style_of(entry.scene.study.figures, entry.name).changed(options)
    try:
        svg = draw(entry, style).as_bytes(".svg").decode()
        picture = svg[svg.index("<svg") :]
    except InputError as error:
        picture = f"<p>{escape(str(error))}</p>"
    return f"<figure>{heading}{picture}</figure>"


def _effects(scene: Scene, result: Result) -> str:
    """Draw the effect plots, if any effects were asked for."""
    asked = result.asked.effects or result.asked.means or result.asked.slopes
    if not (asked and result.converged and has_effects(result.problem)):
        return ""
    return _figure(chart_named("effects", scene), MAIN_FIGURE)


def _checks(scene: Scene, result: Result) -> Iterator[str]:
    entries = charts_for(scene, "check")
    if not result.exact and result.iterations > 1:
        entries.insert(0, chart_named("loss", scene)._replace(title="The loss at each step"))
    yield '<h2>Checks</h2>\n<div class="plots">'
    for index, entry in enumerate(entries):
        with progress.stage(index, len(entries)):
            figure = _figure(entry, SMALL_FIGURE)
        yield figure
    yield "</div>"


def _settings(result: Result) -> TextTable:
    """List the settings that are not at their defaults. An exact fit omits the solver's."""
    settings, rows = result.settings, []
    for name, value in settings.to_dict().items():
        setting = SETTINGS[name]
        if getattr(settings, name) == setting.default or not settings.applies(name):
            continue
        if result.exact and setting.group == "solver" and name != "seed":
            continue
        if isinstance(value, dict):
            value = [f"{key} = {each}" for key, each in value.items()]
        if isinstance(value, bool):
            value = "yes" if value else "no"
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        rows.append([setting.label, setting.kind.choices.get(text, text)])
    changes = result.run.changes
    rows += [[f"From step {at:,}", text] for at, text in changes if at < result.iterations]
    return TextTable("Settings", ["Setting", "Value"], rows)


def as_html(study: Study, result: Result) -> str:
    scene, title = scene_of(study, result), escape(summary.heading(result))
    notes = summary.all_notes(result)
    brief = sum(len(str(note)) for note in notes) <= MAX_SUMMARY_NOTES
    # The summary has the equation of an exact fit, so the figure repeats it only on request.
    repeated = {"equation": False} if result.exact and "fit" not in study.figures else {}
    parts = [
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style></head>\n<body>',
        f"<h1>{title}</h1>",
        f'<p class="quiet">{escape(f"{study.table.name}. {summary.outcome(result)}")}</p>',
        *(f"<p><code>{escape(line)}</code></p>" for line in summary.specification(result)),
        *(f'<p class="quiet">{escape(line)}</p>' for line in summary.preparation(result)),
        *_summary(result, notes if brief else [note for note in notes if note.fixes]),
        _figure(chart_named("fit", scene)._replace(title=""), MAIN_FIGURE | repeated),
        _effects(scene, result),
        *map(_section, result_tables.grids(result, digits=DIGITS)),
        *_models(study),
        "" if brief else f"<h2>Notes</h2>\n{html_list(notes)}",
        *_checks(scene, result),
        _section(_settings(result), "settings"),
        f"<footer>Other settings are the defaults. Made with linreg-gui {VERSION}.</footer>",
        "</body>\n</html>\n",
    ]
    return "\n".join(parts)
