"""The report: an account of an analysis, as one self-contained HTML page."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from html import escape

from linreg_gui.charts.catalogue import Entry, chart_named, charts_for
from linreg_gui.charts.effects.panels import effects_chart
from linreg_gui.charts.scene import Scene
from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count, shortened
from linreg_gui.core.notes import Note
from linreg_gui.export.figure_files import scene_of
from linreg_gui.export.figures.drawing import draw
from linreg_gui.export.html_tables import html_list, html_table
from linreg_gui.export.report_style import STYLE
from linreg_gui.inference.effects.predictors import Grouping, Varied, predictors_of
from linreg_gui.presentation import check_tables, coefficient_tables, result_tables, summary
from linreg_gui.presentation.description import summary_table
from linreg_gui.presentation.effect_sentences import effect_sentence, main_predictors
from linreg_gui.presentation.equations import Coefficients
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.methods import methods_paragraph
from linreg_gui.presentation.models_table import printed_models_grid
from linreg_gui.presentation.targets import target_of
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.settings.figure_style import style_of
from linreg_gui.study.study import Study

MAX_EQUATION_TERMS = 12
MAX_COLUMNS = 15  # that are summarised
MAX_ROWS = 1000  # of a table
MAX_SETTING = 600  # characters
WIDE_TABLE = 8  # columns. A wider one has smaller text
LONG_TABLE = 60  # rows. A longer one scrolls by itself
SUMMARIES = ("column", "missing", "distinct", "mean", "sd", "min", "median", "max", "mode")
MAIN_FIGURE = {"width": 25.4, "height": 13.8, "text_size": 10.5}
SMALL_FIGURE = {"width": 12.4, "height": 9, "text_size": 9}


def _paragraph(text: object) -> str:
    return "<p>" + escape(str(text)).replace(" = ", "&nbsp;=&nbsp;") + "</p>" if text else ""


def _table(table: TextTable) -> str:
    """Write a table as HTML, with its title and note, and at most `MAX_ROWS` rows."""
    if not table.rows:
        return ""
    note = table.note
    if len(table.rows) > MAX_ROWS:
        note += f" These are the first {MAX_ROWS:,} of {len(table.rows):,} rows."
        table = table._replace(rows=table.rows[:MAX_ROWS])
    wide, long = " wide" * (len(table.headings) > WIDE_TABLE), len(table.rows) > LONG_TABLE
    body = f'<div class="long">{html_table(table)}</div>' if long else html_table(table)
    return (
        f'<div class="table{wide}"><h3>{escape(table.title)}</h3>\n{body}{_paragraph(note)}</div>'
    )


def _figure(entry: Entry, options: Mapping[str, object]) -> str:
    """Draw a chart in its saved style, with `options` such as the size that the page needs."""
    heading = f"<h3>{escape(entry.title)}</h3>\n" if entry.title else ""
    style = style_of(entry.scene.study.figures, entry.name).changed(options)
    try:
        # The fonts of an inline picture would replace those of the whole page.
        svg = draw(entry, style).as_bytes(".svg", fonts=False).decode()
        picture = svg[svg.index("<svg") :]
    except InputError as error:
        picture = _paragraph(error)
    return f"<figure>{heading}{picture}</figure>"


def _summary_section(result: Result, notes: list[Note]) -> Iterator[str]:
    if result.diagnosis and not result.converged:
        yield f'<p class="warning">{escape(result.diagnosis.message)}</p>'
        notes = [note for note in notes if str(note) != result.diagnosis.message]
    yield '<section class="summary">'
    yield from map(_paragraph, [summary.findings(result), *summary.verdicts(result)])
    yield "<dl>"
    for figure in result.figures:
        shown = figure.headline and figure.key != "aic"  # it means something only beside another
        if shown and (value := result.statistics[figure.key]) is not None:
            text = result_tables.cell(figure.key, value)
            yield f"<div><dt>{escape(figure.label)}</dt><dd>{escape(text)}</dd></div>"
    yield f"</dl>\n{html_list(notes)}</section>"


def _data_section(result: Result, notes: list[Note]) -> Iterator[str]:
    design = result.problem.design
    table, steps = design.table, summary.preparation(result)
    shape = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
    if steps:
        yield _paragraph(f"The data is from {table.name}, and was prepared as follows.")
        yield html_list(steps)
    subject = "The prepared table" if steps else f"The data is from {table.name}, which"
    used = "all the rows" if len(design) == len(table) else count(len(design), "row")
    yield _paragraph(f"{subject} has {shape}. The fit uses {used}.")
    yield html_list(notes)
    columns = design.formula.columns(table)
    title = "The model's columns"
    if len(columns) > MAX_COLUMNS:
        title = f"The first {MAX_COLUMNS} of the model's {len(columns):,} columns"
    title += f", over all {len(table):,} rows" * (len(design) < len(table))
    yield _table(summary_table(columns[:MAX_COLUMNS]).select(SUMMARIES)._replace(title=title))


def _model_section(study: Study, scene: Scene, result: Result) -> Iterator[str]:
    presenter = presenter_for(result.problem)
    yield f"<p>The model is <code>{escape(presenter.brief_formula(result.settings))}</code>."
    yield escape(" ".join(summary.conventions(result.problem))) + "</p>"
    by_group = "by" in result.problem.design.roles
    if 0 < len(result.coefficients) <= MAX_EQUATION_TERMS and not by_group:
        for line in presenter.equations(Coefficients(result.raw, result.scaled)):
            text = re.sub(" (?=[+−] )", "</span> <span>", escape(line))  # breaks only before a sign
            yield f'<p class="equation"><span>{text}</span></p>'
    # The text has the equation of an exact fit, so the figure repeats it only on request.
    repeated = {"equation": False} if result.exact and "fit" not in study.figures else {}
    yield _figure(chart_named("fit", scene)._replace(title=""), MAIN_FIGURE | repeated)
    yield from map(_table, coefficient_tables.printed_grids(result))
    yield _table(coefficient_tables.standardised_grid(result))
    yield _table(result_tables.statistics_grid(result))
    yield _table(printed_models_grid(study))


def _effects_section(scene: Scene, result: Result, predictors: tuple[Varied, ...]) -> Iterator[str]:
    if predictors:
        total = len(predictors_of(result.problem.design))
        if len(predictors) < total and result.problem.terms:
            main = count(len(predictors), "main predictor")
            yield _paragraph(f"This section describes {main}, of {total:,}.")
        yield html_list(effect_sentence(result, each) for each in predictors)
        if total > 1 or isinstance(predictors[0], Grouping):  # or else the fit's chart shows it
            entry, chart = chart_named("effects", scene), partial(effects_chart, only=predictors)
            yield _figure(entry._replace(title="", chart=chart), MAIN_FIGURE)
    yield from map(_table, result_tables.estimate_grids(result))


def _checks_section(scene: Scene, result: Result, notes: list[Note]) -> Iterator[str]:
    yield from map(_paragraph, notes)
    if (tests := check_tables.checks_grid(result)).rows:
        yield _table(tests._replace(note=check_tables.findings_key(result)))
    target = target_of(result.problem)
    yield _table(target.confusion_grid(result)) + _table(target.rates_grid(result))
    entries = charts_for(scene, "check")
    if not result.exact and result.iterations > 1:
        entries.insert(0, chart_named("loss", scene)._replace(title="The loss at each step"))
    yield '<div class="plots">'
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
        rows.append([setting.label, shortened(setting.kind.choices.get(text, text), MAX_SETTING)])
    changes = result.run.changes
    rows += [[f"From step {at:,}", text] for at, text in changes if at < result.iterations]
    return TextTable(
        "Settings", ["Setting", "Value"], rows, 2, note="Other settings are the defaults."
    )


def as_html(study: Study, result: Result) -> str:
    scene, title = scene_of(study, result), escape(summary.heading(result))
    predictors = main_predictors(result)
    on_checks = check_tables.check_notes(result) if result.converged else []
    on_data = summary.notes_on_data(result)
    others = [note for note in result.remarks if note not in on_data and note not in on_checks]
    # A note that has a fix may change the conclusions, so the summary has it wherever it belongs.
    urgent = [note for note in (*on_checks, *on_data) if note.fixes]
    sections = {
        "Data": _data_section(result, on_data),
        "Model": _model_section(study, scene, result),
        "Effects" if predictors else "Estimates": _effects_section(scene, result, predictors),
        "Checks": _checks_section(scene, result, on_checks),
        "Predictions": map(_table, result_tables.prediction_grids(result, MAX_ROWS)),
        "Methods": [_paragraph(methods_paragraph(result, predictors)), _table(_settings(result))],
    }
    parts = [
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style></head>\n<body>',
        f"<h1>{title}</h1>",
        f'<p class="quiet">{escape(f"{study.table.name}. {summary.outcome(result)}")}</p>',
        *_summary_section(result, [*others, *urgent]),
    ]
    for name, section in sections.items():
        if body := "\n".join(filter(None, section)):
            parts.append(f"<h2>{name}</h2>\n{body}")
    return "\n".join([*parts, "</body>\n</html>\n"])
