"""Whatever the user made is in the study, is saved, and can be had back."""

import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from pytest import approx

from linreg_gui import InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.study.actions import kept_fits, run_list
from linreg_gui.study.actions.canvas import Point, add_point, begin_canvas
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.playback import finish, forward, race, reset, seek
from linreg_gui.study.actions.reloading import reloaded
from linreg_gui.study.actions.revising import edit, exclude, redo, set_to_predict, type_cells, undo
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.actions.teaching import with_lesson
from linreg_gui.study.lesson import Lesson, LessonStep
from linreg_gui.study.saved.file import open_study, save_study
from linreg_gui.study.study import MAX_RUNS
from linreg_gui.study.unsaved_changes import work_in
from tests.samples import HOUSES, sample, study_of
from tests.study.comparing import reopened

ROWS = ["1,2", "2,4", "3,6", "4,40", "5,50", "6,12"]


def table_of(folder, rows, header="x,y", **options):
    (path := folder / "data.csv").write_text("\n".join([header, *rows]))
    return read(path, ReadOptions(**options))


def numbers(study):
    """Of every run that has taken a step."""
    return sorted(run.number for run in (*study.runs, *study.hidden_runs) if run.head.iteration)


def three_runs():
    return forward(race(study_of(), ["adam", "gradient", "momentum"]), 3)


def test_exclusions_follow_their_rows(tmp_path):
    study = exclude(open_source(table_of(tmp_path, ROWS), {}), np.array([3, 4]))
    after, lost = reloaded(study, table_of(tmp_path, ["0,0", *ROWS]), {})
    assert (after.settings.exclude, lost) == ((6, 7), "")
    assert after.answer.raw == approx([0, 2])
    assert (len(undo(after).table), undo(after).settings.exclude) == (6, (5, 6))
    assert undo(undo(after)).settings.exclude == ()
    assert redo(undo(after)).settings.exclude == (6, 7)


def test_edits_follow_their_rows_and_columns(tmp_path):
    study = edit(open_source(table_of(tmp_path, ROWS), {}), {(3, 1): 8.0, (4, 1): 10.0})
    turned = [",".join(["a", *row.split(",")[::-1]]) for row in ROWS[::-1]]
    after, lost = reloaded(study, table_of(tmp_path, turned, "note,y,x"), {})
    assert (after.answer.raw, lost) == (approx([0, 2]), "")


def test_what_cannot_follow_is_named_and_undo_has_it(tmp_path):
    study = open_source(table_of(tmp_path, ROWS), {"exclude": [5, 6]})
    study = edit(study, {(0, 1): 2.5})
    after, lost = reloaded(study, table_of(tmp_path, ["1,3", *ROWS[1:3], *ROWS[4:]]), {})
    assert (after.settings.exclude, after.edits) == ((5,), {})
    assert "1 exclusion could not be kept: line 5." in lost
    assert "1 edit could not be kept: “y” on line 2." in lost
    assert undo(after).revision == study.revision


def test_rows_are_followed_past_a_renumbered_id_and_among_twins(tmp_path):
    def with_ids(rows):
        return table_of(tmp_path, [f"{n},{row}" for n, row in enumerate(rows)], "id,x,y")

    study = open_source(with_ids(ROWS), {"x": "x", "y": "y", "exclude": [5]})
    assert reloaded(study, with_ids(["0,0", *ROWS]), {}).study.settings.exclude == (6,)
    twins = [*ROWS, "2,4", "2,4"]
    study = open_source(table_of(tmp_path, twins), {"exclude": [8]})
    assert reloaded(study, table_of(tmp_path, ["0,0", *twins]), {}).study.settings.exclude == (9,)


@pytest.mark.parametrize("seed", range(10))
def test_marks_follow_through_any_shuffle_with_rows_added_and_removed(seed):
    random = np.random.default_rng(seed)
    x, y, names = *random.normal(size=(2, 60)), np.array([f"n{i}" for i in range(60)])
    marked, order = random.choice(40, 8, replace=False), random.permutation(60)[:50]
    study = open_source({"name": names[:40], "x": x[:40], "y": y[:40]}, {"x": "x", "y": "y"})
    table = read({"name": names[order], "x": x[order], "y": y[order]})
    after, lost = reloaded(exclude(study, marked), table, {})
    assert set(order[np.array(after.settings.exclude, int) - 1]) == set(marked) & set(order)
    assert bool(lost) == bool(set(marked) - set(order))


def test_reading_an_unchanged_file_changes_nothing(tmp_path):
    study = forward(open_source(table_of(tmp_path, ROWS), {}, watch=True), 4)
    after = reloaded(study, table_of(tmp_path, ROWS), {}).study
    assert (after.run, after.step, after.source) == (study.run, 4, study.source)


def test_undo_of_a_reading_with_other_columns_brings_the_settings_back(tmp_path):
    study = open_source(table_of(tmp_path, ROWS), {"degree": 2})
    after = reloaded(study, table_of(tmp_path, ROWS, "u,v"), {}).study
    assert (after.settings.y, undo(after).settings) == ("v", study.settings)


@pytest.mark.parametrize(
    ("options", "renamed", "expected"),
    [
        (
            {"formula": "log(w) ~ a * group + b", "where": "a > 40 and b < 1 and y > -9"},
            "b",
            {"formula": "log(w) ~ a * group", "where": "a > 40 and y > -9"},
        ),
        (
            {"formula": "y ~ log(a) + group", "weights": "1/w^2", "holdout": "w > 1.5"},
            "w",
            {"formula": "y ~ log(a) + group", "weights": None, "holdout": None},
        ),
        (
            {"x": ["a", "group"], "degree": 2, "baseline": {"group": "west"}, "ridge": 2},
            "group",
            {"x": ("a",), "degree": 2, "baseline": {}, "ridge": 2},
        ),
        (
            {"formula": "y ~ log(a) + b + w", "where": "a > 40"},
            "y",
            {"formula": "other ~ log(a) + b + w", "where": "a > 40"},
        ),
        ({"formula": "y ~ . - w", "model": "huber"}, "w", {"x": ("a", "b"), "model": "huber"}),
        (
            {"formula": "y ~ p * a + q * b", "model": "curve", "where": "a > 40"},
            "b",
            {"model": "linear", "x": ("a",), "where": "a > 40"},
        ),
    ],
)
def test_a_missing_column_is_named_and_every_other_setting_stays(options, renamed, expected):
    data = {name: sample()[name] for name in ("a", "b", "w", "group", "y")}
    if "." in options.get("formula", ""):
        del data["group"]
    study = open_source(data, options)
    table = read({"other" if name == renamed else name: data[name] for name in data})
    after, lost = reloaded(study, table, {})
    assert {name: getattr(after.settings, name) for name in expected} == expected
    assert f"no longer has “{renamed}”" in lost
    assert undo(after).settings == study.settings


def test_an_earlier_table_is_saved_with_only_the_columns_that_are_used(tmp_path):
    rows = [f"Secret {n},{n % 2},{row},{n}" for n, row in enumerate(ROWS)]
    options = {"y": "y", "x": "x", "where": "age < 5"}
    study = open_source(table_of(tmp_path, rows, "name,flag,x,y,age"), options, watch=True)
    study = forward(edit(study, {(0, 0): "Secret edit", (3, 3): 8.0}), 3)
    study = kept_fits.keep_fit(steer(study, {"x": ["x", "flag"]}))
    after = reloaded(study, table_of(tmp_path, ROWS), {}).study
    again = reopened(after, tmp_path)
    with zipfile.ZipFile(tmp_path / "reopened.linreg") as file:
        assert b"Secret" not in file.read("study.json")
    back = run_list.select(again, 1)
    assert list(back.table.by_name) == ["flag", "x", "y", "age"]
    assert back.answer.raw == approx(np.polyfit([1, 2, 3, 4, 5], [2, 4, 6, 8, 50], 1)[::-1])
    assert again.kept_fits[0].answer.raw == approx(study.answer.raw)


def test_a_lessons_edits_follow_a_return_to_an_earlier_table(tmp_path):
    study = forward(open_source(table_of(tmp_path, ROWS[3:]), {}, watch=True))
    study = reloaded(study, table_of(tmp_path, ROWS), {}).study
    step = LessonStep("", "", study.settings, edits={(5, 1): 1.0})
    back = run_list.select(with_lesson(study, Lesson(steps=(step,))), 1)
    assert reopened(back, tmp_path).lesson.steps[0].edits == {(2, 1): 1.0}


def test_runs_survive_an_exclusion_and_a_save(tmp_path):
    study = three_runs()
    again = reopened(exclude(study, np.array([0])), tmp_path)
    assert numbers(again) == numbers(study) == [1, 2, 3]
    back = run_list.select(again, 2)
    assert (back.settings.exclude, back.settings.solver, len(back.runs)) == ((), "gradient", 3)
    assert np.array_equal(forward(back).state.theta, forward(study).runs[1].head.theta)


def test_runs_survive_a_reload_with_the_data_that_they_were_made_on(tmp_path):
    study = forward(open_source(table_of(tmp_path, ROWS), {}, watch=True), 4)
    again = reopened(reloaded(study, table_of(tmp_path, ROWS[:3]), {}).study, tmp_path)
    assert (len(again.table), len(run_list.select(again, 1).table)) == (3, 6)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [(["--level", "0.9"], 3), (["--solver", "newton"], 4), (["--x", "a"], 4), ([], 3)],
)
def test_the_command_keeps_a_studys_runs(options, wanted, command, tmp_path):
    save_study(set_to_predict(three_runs(), measured="4"), path := tmp_path / "k.linreg")
    assert command(path, *options, "-o", path)[0] == 0
    study = open_study(path)
    assert (len(numbers(study)), study.to_predict.measured) == (wanted, "4")


def test_runs_past_the_most_that_are_drawn_are_saved_and_can_be_shown(tmp_path):
    study = study_of()
    for index in range(30):
        study = forward(steer(study, {"start": (index, 0, 0)}))
    again = reopened(study, tmp_path)
    assert (len(again.runs), numbers(again)) == (MAX_RUNS, list(range(1, 31)))
    first = run_list.select(again, 1)
    assert (first.settings.start, numbers(first)) == ((0, 0, 0), numbers(again))


def test_a_slider_leaves_the_run_that_was_played_and_not_one_for_each_value():
    study = forward(study_of(), 5)
    for ridge in (1, 2, 3, 4):
        study = forward(steer(study, {"ridge": ridge}), 2)
    assert [run.used.resolved.ridge for run in study.runs] == [0, 4]


def test_runs_are_named_and_deleted_and_undo_brings_them_back(tmp_path):
    study = run_list.rename(three_runs(), 2, "  the <b>slow</b>\none ")
    assert reopened(study, tmp_path).describe(study.runs[1]) == "the <b>slow</b> one"
    one = run_list.delete(run_list.delete(study, 1), 2)
    assert numbers(reopened(one, tmp_path)) == [3]
    none = run_list.delete(one, 3)
    assert (numbers(none), none.step, none.run.number) == ([], 0, 4)
    back = undo(undo(undo(none)))
    assert (numbers(back), back.runs[1].name) == ([1, 2, 3], "the <b>slow</b> one")
    assert numbers(redo(back)) == [2, 3]
    aside = exclude(study, np.array([0]))
    assert numbers(run_list.delete_others(aside)) == []
    assert numbers(undo(run_list.delete_others(aside))) == [1, 2, 3]


def test_typed_rows_survive_a_reload_and_a_save(tmp_path):
    rows = ({"x": "2,5"}, {})
    study = set_to_predict(open_source(table_of(tmp_path, ROWS), {}), rows=rows, measured="15 90")
    after = reloaded(study, table_of(tmp_path, ROWS[1:]), {}).study
    assert reopened(after, tmp_path).to_predict == (rows, "15 90", None)
    assert undo(set_to_predict(after, rows=({},))).to_predict.rows == rows


def test_cells_are_typed_together_or_not_at_all():
    study = open_source(HOUSES, {})
    typed = type_cells(study, {(0, 0): "2000", (1, 1): ""})
    assert (typed.edits, undo(typed).edits) == ({(0, 0): 2000, (1, 1): None}, {})
    with pytest.raises(InputError, match="needs a number"):
        type_cells(study, {(0, 0): "2000", (1, 1): "much"})


def test_kept_fits_are_saved_with_their_data_and_can_be_returned_to(tmp_path):
    area, price = HOUSES.values()
    study = kept_fits.keep_fit(kept_fits.keep_fit(open_source(HOUSES, {})))
    study = kept_fits.keep_fit(steer(edit(study, {(0, 1): 500.0}), {"degree": 2}), "curved")
    again = reopened(kept_fits.rename_fit(study, 0, "straight"), tmp_path)
    straight, curved = again.kept_fits
    assert (straight.name, curved.name, kept_fits.current_fit(again)) == ("straight", "curved", 1)
    assert straight.answer.raw == approx(np.polyfit(area, price, 1)[::-1])
    assert curved.answer.raw == approx(np.polyfit(area, [500, *price[1:]], 2)[::-1])
    back = kept_fits.return_to_fit(again, 0)
    assert (back.answer.raw, undo(back).edits) == (approx(straight.answer.raw), again.edits)
    assert undo(kept_fits.delete_fit(again, 0)).kept_fits == again.kept_fits


def test_a_link_to_the_data_is_not_written_through(command, houses_csv, tmp_path):
    before, link = houses_csv.read_bytes(), tmp_path / "out.linreg"
    with suppress(OSError):
        link.symlink_to(houses_csv)
    if not link.is_symlink():
        pytest.skip("this user may not make links")
    assert command(houses_csv, "-o", link)[0] == 2
    with pytest.raises(InputError, match="is a link to “houses.csv”"):  # noqa: RUF043
        save_study(study_of(), link)
    assert houses_csv.read_bytes() == before


def test_a_curve_with_many_equal_minima_reopens_at_the_same_one(tmp_path):
    random = np.random.default_rng(1)
    x = 1.0 * (random.random(80) < 0.6)  # two values cannot settle three parameters
    data = {"x": x, "y": 3 - x + random.normal(size=80)}
    study = open_source(data, {"model": "curve", "curve": "exponential-decay"}, watch=True)
    again = reopened(study, tmp_path)
    assert again.answer.to_dict() == study.answer.to_dict()


def test_a_trace_is_read_by_its_columns_names(tmp_path):
    study = forward(study_of(), 5)
    save_study(study, tmp_path / "a.linreg")
    with (
        zipfile.ZipFile(tmp_path / "a.linreg") as old,
        zipfile.ZipFile(tmp_path / "b.linreg", "w") as new,
    ):
        manifest = json.loads(old.read("study.json"))
        names = manifest["runs"][0]["trace"]["columns"]
        names[names.index("passes")], names[names.index("alpha")] = "alpha", "unheard of"
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "study.json" else old.read(name))
    trace = open_study(tmp_path / "b.linreg").run.trace
    assert list(trace["alpha"]) == list(study.run.trace["passes"])
    assert np.isnan(trace["passes"]).all()


def test_playing_is_not_work_but_comparing_and_steering_are():
    study = study_of()
    fresh, played = work_in(study), finish(study)
    other_columns = steer(played, {"x": "a"})
    assert work_in(played) == work_in(steer(study, {"standardize": False})) == fresh
    assert work_in(finish(other_columns)) == work_in(other_columns) != fresh
    assert work_in(finish(other_columns)).runs == ()
    assert work_in(steer(study, {"alpha": 0.01})) == fresh
    assert work_in(race(study, ["adam", "lbfgs"])) != fresh
    assert work_in(steer(forward(study, 3), {"alpha": 0.01})) != fresh
    assert work_in(run_list.rename(study, 1, "mine")) != fresh


def test_the_canvas_fit_follows_each_point(tmp_path):
    study = begin_canvas([Point(1, 1), Point(3, 2)], classes=False)
    assert study.result.raw == approx([0.5, 0.5])
    more = add_point(add_point(edit(study, {(0, 1): 0.0}), 5, 9), 7, 4)
    assert more.result.raw == approx(np.polyfit([1, 3, 5, 7], [0, 2, 9, 4], 1)[::-1])
    assert (len(undo(more).table), reopened(more, tmp_path).hidden_runs) == (3, ())
    study = begin_canvas([Point(1, 1), Point(8, 7, True)], classes=True)
    study = add_point(add_point(study, 2, 9, True), 9, 1)
    chances = study.result.predict(study.table)["value"]
    assert list(chances > 0.5) == [False, True, True, False]


def test_a_run_is_labelled_with_what_it_used(tmp_path):
    study = steer(finish(study_of(alpha=0.25)), {"alpha": 2.1})
    for each in (study, reopened(study, tmp_path)):
        assert each.describe(each.run) == "Gradient descent, α = 0.25"
        assert (each.run.changes, each.result.to_dict()["settings"]["alpha"]) == ([], 0.25)


def test_a_warm_start_is_told_apart_from_a_run_with_the_same_settings():
    study = forward(steer(forward(study_of(alpha=0.1), 3), {"degree": 2}), 3)
    study = reset(study)
    described = [study.describe(run) for run in study.runs]
    assert described == ["Degree 1", "Degree 2, warm start", "Degree 2"]


def test_runs_are_described_by_what_differs():
    def described(*changes, **options):
        study = forward(study_of(**options), 3)
        for change in changes:
            study = forward(steer(seek(study, 0), change), 2)
        return [study.describe(run) for run in study.runs]

    assert described({"alpha": 0.2}, alpha=0.1) == ["α = 0.1", "α = 0.2"]
    assert described({"alpha": 0.2}, {"alpha": 0.1}, alpha=0.1)[::2] == [
        "α = 0.1 (run 1)",
        "α = 0.1 (run 3)",
    ]
    assert described({"degree": 2}, alpha=0.1) == ["Degree 1", "Degree 2"]
    assert described({"momentum": 0.5}, solver="momentum", alpha=0.1) == [
        "Momentum β = 0.9",
        "Momentum β = 0.5",
    ]
    assert described({"solver": "adam"}, alpha=0.1)[1] == "Adam, α = 0.1"
    assert described({"standardize": False}, alpha=1e-5) == ["Standardise on", "Standardise off"]


def test_the_answer_is_exact_and_worked_out_once():
    study = study_of()
    later = forward(steer(study, {"alpha": 0.01}), 3)
    design = np.column_stack([np.ones(120), *(study.table[name].values for name in "ab")])
    assert study.answer.raw == approx(np.linalg.lstsq(design, study.table["y"].values)[0])
    assert later.answer is study.answer
    assert steer(study, {"level": 0.8}).answer.to_dict()["settings"]["level"] == 0.8
