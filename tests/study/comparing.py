"""Everything that a study holds, as plain values that can be compared."""

from dataclasses import asdict, replace

import numpy as np

from linreg_gui.study.runs.stored import StoredRun
from linreg_gui.study.saved.earlier_tables import without_unused_columns
from linreg_gui.study.saved.file import open_study, save_study


def bits(value):
    if isinstance(value, tuple):
        return [bits(each) for each in value]
    return value if isinstance(value, str) else np.asarray(value, float).tobytes()


def table_contents(table):
    columns = [
        (c.name, c.kind, c.levels, bits(c.values), dict(c.invalid_cells)) for c in table.columns
    ]
    notes = [str(note) for note in table.notes]
    return (
        table.name,
        columns,
        list(table.numbers),
        dict(table.malformed_rows),
        notes,
        table.options,
    )


def data_contents(data):
    return table_contents(data.source), dict(data.edits), data.preparation


def run_contents(run):
    plain = ("segments", "stride", "number", "name", "label", "warm_started", "automatic")
    return {
        **{name: getattr(run, name) for name in plain},
        "data": data_contents(run.data),
        "checkpoints": bits(run.checkpoints),
        "trace": bits(run.trace.rows),
    }


def contents(study):
    """A field that is added to `Study` fails here until it is listed."""
    derived = {"before", "inference", "undo_stack", "redo_stack", "deleted"}
    rows, measured, opened = study.to_predict
    run = replace(study.run, number=0) if study.unfitted else study.run  # it is a placeholder
    held = {
        "source": table_contents(study.source),
        "run": run_contents(StoredRun.of(run, study.data)),
        "others": [run_contents(StoredRun.of(run, study.data)) for run in study.others],
        "hidden_runs": [run_contents(run) for run in study.hidden_runs],
        "state": bits(study.state),
        "kept_fits": [(f.name, f.settings, data_contents(f.data)) for f in study.kept_fits],
        "defaults": (*study.defaults[:2], [str(note) for note in study.defaults.notes]),
        "to_predict": (rows, measured, opened and table_contents(opened)),
        "unfitted": study.unfitted and study.unfitted.reason,
        "preparation": study.preparation,
        "view": asdict(study.view),
    }
    for name in ("settings", "step", "racing", "edits", "lesson", "canvas", "typed", "figures"):
        held[name] = getattr(study, name)
    assert held.keys() | derived == study.__dataclass_fields__.keys()
    return held


def reopened(study, folder):
    """The study after saving and opening, which must have changed nothing but earlier tables."""
    save_study(study, path := folder / "reopened.linreg")
    again = open_study(path)
    before, after = contents(without_unused_columns(study)), contents(again)
    assert [name for name in before if before[name] != after[name]] == []
    return again
