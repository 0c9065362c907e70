"""The colour of each run, which is the same in every chart and table."""

from linreg_gui.charts.primitives.palette import RUN_COLOURS, nth_colour
from linreg_gui.core.cache import cache_last
from linreg_gui.study.lesson import Lesson
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study


@cache_last
def _methods(lesson: Lesson) -> tuple[list[str], list[list[object]]]:
    """The settings that tell a lesson's methods apart, and each method's values of them.

    They are the solver, the line search and whatever differs between the runs of a race.
    """
    races = [(step.settings, rival) for step in lesson.steps for rival in step.rivals]
    raced = (n for n in SETTINGS if any(getattr(a, n) != getattr(b, n) for a, b in races))
    names = ["solver", "search", *raced]
    methods: list[list[object]] = []
    for settings in (each for step in lesson.steps for each in (step.settings, *step.rivals)):
        if (method := [getattr(settings, name) for name in names]) not in methods:
            methods.append(method)
    return names, methods


@cache_last
def run_colours(study: Study) -> dict[int, str]:
    """Colours by run number. In a lesson, a method has the same colour at every step."""
    names, methods = _methods(study.lesson)
    spare = range(len(methods) if len(methods) < RUN_COLOURS else 0, RUN_COLOURS)
    indices: dict[int, int] = {}
    for run in study.runs:
        method = [getattr(run.segments[0].given, name) for name in names]
        if method in methods and methods.index(method) not in indices.values():
            indices[run.number] = methods.index(method)
        else:
            indices[run.number] = spare[(run.number - 1) % len(spare)]
    return {number: nth_colour(index) for number, index in indices.items()}
