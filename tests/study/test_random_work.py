"""Random changes to a study, with no window. None loses a run, and saving changes nothing."""

import os
import random
from functools import partial

import numpy as np
import pytest

from linreg_gui import InputError
from linreg_gui.data.read import read
from linreg_gui.preparation.computing import Compute
from linreg_gui.preparation.levels import Relevel
from linreg_gui.preparation.missing import FillMedian, MissingAsLevel
from linreg_gui.preparation.stacking import Stack
from linreg_gui.study.actions import kept_fits, playback, revising, run_list, teaching
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.preparing import change_step
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.repeating import same_analysis
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.control_state import control_state
from linreg_gui.study.lesson import ACTIONS, Lesson, LessonStep
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.view import View
from tests.samples import sample
from tests.study.comparing import reopened

FIRST, COUNT = (
    int(os.environ.get(f"LINREG_STRESS_{n}", d)) for n, d in (("SEED", 0), ("SEEDS", 8))
)
VALUES = {
    "y": ["y", "yes", "group", "count", "a"],
    "x": [("a",), ("a", "b"), ("b", "group"), ("w", "a", "group")],
    "formula": [None, None, "y ~ a * group", "log(w) ~ poly(a, 2) + b", "y ~ p * exp(-k * w)"],
    "baseline": [None, {"group": "west"}],
    "weights": [None, None, "w"],
    "exposure": [None, "w"],
    "where": [None, "a > 42", "group != 'west'"],
    "holdout": [None, 0.25, "b > 0.01"],
    "degree": [1, 2],
    "ridge": [0, 0, 2, "auto"],
    "lasso": [0, 0, 1, "auto"],
    "bandwidth": [None, 5],
    "alpha": [None, 0.01, 30],
    "start": ["zeros", "ones", "random"],
    "seed": [0, 1],
    "level": [0.9, 0.95],
    "folds": [None, 4],
}
"""Beside these, every choice of every setting that has choices is tried."""


def columns(rows):
    data = sample(rows=60)
    data |= {"yes": 1.0 * (data["y"] > 0.5), "count": np.round(np.exp(data["y"] / 2))}
    return {name: values[rows] for name, values in data.items()}


def change_a_setting(study, pick):
    options = {
        name: list(each.kind.choices) for name, each in SETTINGS.items() if each.kind.choices
    }
    options |= {name: [True, False] for name in ("standardize", "intercept", "robust")} | VALUES
    name = pick([*options, *["model", "solver", "y"] * 3])
    return steer(study, {name: pick(options[name])})


def teach(study, pick):
    if study.lesson.steps and pick([True, False]):
        return teaching.take_step(study, pick(study.lesson.steps))
    action = pick([each for each in ACTIONS if each != "finish"])
    step = LessonStep("", "", study.settings, restart=pick([True, False]), action=action)
    step = teaching.set_up_like(step, study, View(tab="search"))
    return teaching.with_lesson(study, Lesson("A", "B", (*study.lesson.steps[-2:], step)))


STEPS = (
    Compute("z", "scale(a) + b"),
    Compute("w", "z * 2"),
    Compute("band", "cut(a, 3)"),
    Relevel("group", (("first", "A"),), ("second",)),
    Stack((("first", ("a",)), ("second", ("b",)))),
    Stack((("second", ("b", "a")),)),
    MissingAsLevel(),
    FillMedian("a"),
    FillMedian(),
    Relevel("group", (("west", "north"), ("north", "west"))),
)


def prepare(study, pick):
    """Add, edit or remove a preparation step."""
    index = pick([*range(count := len(study.preparation)), count, count])
    old = study.preparation[index : index + 1]
    new = [None, *(step for step in STEPS if step.kind == old[0].kind)] if old else STEPS
    return change_step(study, index, pick(new)).study


def random_action(study, chance):
    pick, row = chance.choice, chance.randrange(len(study.table))
    number = pick([*study.runs, *study.hidden_runs]).number
    fit = chance.randrange(len(study.kept_fits) + 1)
    return pick(
        [
            *[partial(change_a_setting, pick=pick)] * 9,
            *[partial(playback.forward, steps=pick([1, 5, 30]))] * 6,
            partial(playback.seek, iteration=chance.randrange(study.last_step + 1)),
            playback.reset,
            partial(playback.race, solvers=["adam", "newton"]),
            partial(run_list.select, number=number),
            partial(run_list.rename, number=number, name=pick(["", "mine"])),
            lambda study: run_list.delete(study, number),
            partial(revising.exclude, rows=np.array([row])),
            revising.restore,
            partial(revising.type_cells, texts={(row, 0): pick(["", "55.5"])}),
            partial(revising.set_to_predict, rows=({"a": str(row)},)),
            *[revising.undo] * 3,
            revising.redo,
            kept_fits.keep_fit,
            partial(kept_fits.return_to_fit, index=fit),
            partial(kept_fits.delete_fit, index=fit),
            partial(teach, pick=pick),
            *[partial(prepare, pick=pick)] * 3,
            lambda study: same_analysis(study, read(columns(slice(5, 55)))) and study,
            lambda study: reloaded(study, read(columns(chance.sample(range(60), 50))), {}).study,
        ]
    )


def made_by_hand(study):
    """Numbers of the runs that may never go unless they are deleted."""
    return {
        run.number
        for run in (*study.runs, *study.hidden_runs)
        if run.name
        or (run.head.iteration and not run.automatic and run.segments[0].given.solver != "exact")
    }


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_random_work_is_all_kept(seed, tmp_path):
    chance = random.Random(seed)
    study = open_source(columns(slice(50)), {"y": "y", "x": ["a", "b"]}, watch=True)
    for _ in range(80):
        before = study
        try:
            study = control_state(random_action(study, chance)(study)).study
        except InputError:
            continue
        held = [run.number for run in (*study.runs, *study.hidden_runs, *study.deleted)]
        assert len(held) == len(set(held))
        assert made_by_hand(before) <= set(held)
        assert study.step <= study.last_step
        if chance.random() < 0.25:
            again = reopened(study, tmp_path)
            assert again.result.to_dict() == study.result.to_dict()
            study = chance.choice([study, again])
