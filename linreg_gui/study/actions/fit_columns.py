"""Fitting a suitable model to the columns that are chosen in Data."""

from collections.abc import Sequence

from linreg_gui.core.errors import InputError
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column
from linreg_gui.models.catalogue import model_for
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import restarted, steer
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.mistakes import refuse_new_mistake
from linreg_gui.study.study import Study


def _model_for(target: Column) -> str | None:
    """Choose the model for a target. Numbers count as classes only if they are all 0 or 1."""
    summary = summarise(target)
    return model_for(target, by_kind=(summary.distinct, *summary.quantiles[::4]) != (2, 0, 1))


def fit_columns(study: Study, names: Sequence[str]) -> Study:
    """Fit the first column that can be a target on the others, with the rows that are fitted now.

    The model's other settings, such as a penalty or weights, go back to their defaults.
    """
    models = {name: _model_for(study.table[name]) for name in names}
    if not (y := next((name for name, model in models.items() if model), None)):
        raise InputError("None of these columns can be a model's target. Choose a numeric one.")
    rows = {name: getattr(study.settings, name) for name in ("exclude", "where", "holdout")}
    chosen = {"model": models[y], "y": y, "x": [name for name in names if name != y]}
    changes = Settings().part("objective") | Settings().part("report") | rows | chosen
    if study.unfitted:
        return steer(study, changes)
    new = study.settings.changed(changes | {"start": "zeros"})
    refuse_new_mistake(study.table, new, study.settings)
    return undoable(study, restarted(study, new))
