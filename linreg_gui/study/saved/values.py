"""Settings, views, edits and lessons in a study file: plain JSON, checked as it is read."""

from dataclasses import asdict, replace
from typing import Any

from linreg_gui.core.notes import Remark
from linreg_gui.data.defaults import DefaultColumns
from linreg_gui.data.table import Table
from linreg_gui.study.data import Edits
from linreg_gui.study.lesson import ACTIONS, MAX_STEPS, Lesson, LessonStep
from linreg_gui.study.saved.archive import Archive, require
from linreg_gui.study.saved.table import pack_table, unpack_table
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.figure_style import OPTIONS, FigureStyle, FigureStyles
from linreg_gui.study.study import MAX_RUNS, ToPredict
from linreg_gui.study.view import View


def pack_settings(settings: Settings, base: Settings) -> dict[str, Any]:
    """The settings that differ from `base`."""
    values = settings.to_dict().items()
    return {name: v for name, v in values if getattr(settings, name) != getattr(base, name)}


def pack_options(options: View | FigureStyle) -> dict[str, Any]:
    """The fields of a view or a figure's style that differ from their defaults."""
    default = asdict(type(options)())
    return {name: value for name, value in asdict(options).items() if value != default[name]}


def unpack_view(packed: dict[str, Any]) -> View:
    """Read a view. An unknown field is ignored, as a view changes no result."""
    fields: dict[str, Any] = {}
    for name, default in asdict(View()).items():
        if name in packed:
            value = packed[name]
            kind: Any = bool if default is None else type(default)
            fields[name] = kind(map(str, value) if isinstance(default, tuple) else value)
    return View(**fields)


def unpack_figures(packed: dict[str, Any]) -> FigureStyles:
    return {
        chart: replace(
            FigureStyle().changed({name: each[name] for name in OPTIONS if name in each}),
            x_quantity=each.get("x_quantity"),
            y_quantity=each.get("y_quantity"),
        )
        for chart, each in packed.items()
    }


def pack_edits(edits: Edits) -> list[list[Any]]:
    return [[int(row), int(column), value] for (row, column), value in edits.items()]


def unpack_edits(packed: list[Any], table: Table) -> Edits:
    edits = {(int(row), int(column)): value for row, column, value in packed}
    for (row, column), value in edits.items():
        inside = 0 <= row < len(table) and 0 <= column < len(table.columns)
        require(inside, "an edit is outside the table")
        kind = str if table.columns[column].kind == "text" else int | float
        require(value is None or isinstance(value, kind), "an edit does not suit its column")
    return edits


def pack_to_predict(wanted: ToPredict, archive: Archive) -> dict[str, Any]:
    return {
        "rows": [dict(row) for row in wanted.rows],
        "measured": wanted.measured,
        "table": None if wanted.table is None else pack_table(wanted.table, archive),
    }


def unpack_to_predict(packed: dict[str, Any], archive: Archive) -> ToPredict:
    rows = tuple({name: str(text) for name, text in row.items()} for row in packed["rows"])
    table = packed["table"] and unpack_table(packed["table"], archive)
    return ToPredict(rows, str(packed["measured"]), table)


def pack_defaults(defaults: DefaultColumns) -> dict[str, Any]:
    return {"y": defaults.y, "x": defaults.x, "notes": [str(note) for note in defaults.notes]}


def unpack_defaults(packed: dict[str, Any]) -> DefaultColumns:
    columns = Settings(y=packed["y"], x=packed["x"])
    return DefaultColumns(columns.y, columns.x, tuple(Remark(str(t)) for t in packed["notes"]))


def pack_lesson(lesson: Lesson, base: Settings) -> dict[str, Any]:
    steps = [
        {
            "text": step.text,
            "button": step.button,
            "settings": pack_settings(step.settings, base),
            "view": pack_options(step.view),
            "edits": pack_edits(step.edits),
            "rivals": [pack_settings(rival, step.settings) for rival in step.rivals],
            "restart": step.restart,
            "action": step.action,
        }
        for step in lesson.steps
    ]
    return {"title": lesson.title, "about": lesson.about, "steps": steps}


def unpack_lesson(packed: dict[str, Any], base: Settings, table: Table) -> Lesson:
    require(len(packed["steps"]) <= MAX_STEPS, "its lesson has too many steps")
    steps = tuple(_unpack_lesson_step(step, base, table) for step in packed["steps"])
    return Lesson(str(packed["title"]), str(packed["about"]), steps)


def _unpack_lesson_step(packed: dict[str, Any], base: Settings, table: Table) -> LessonStep:
    require(packed["action"] in ACTIONS, "a step of its lesson has an unknown action")
    require(len(packed["rivals"]) < MAX_RUNS, "a step of its lesson races too many runs")
    settings = base.changed(packed["settings"])
    return LessonStep(
        text=str(packed["text"]),
        button=str(packed["button"]),
        settings=settings,
        view=unpack_view(packed["view"]),
        edits=unpack_edits(packed["edits"], table),
        rivals=tuple(settings.changed(rival) for rival in packed["rivals"]),
        restart=bool(packed["restart"]),
        action=packed["action"],
    )
