"""The chart of the columns that are chosen in the Data workspace."""

from linreg_gui.charts.data.distribution import distribution
from linreg_gui.charts.data.matrices import correlation_map, scatter_matrix
from linreg_gui.charts.data.pairs import pair
from linreg_gui.charts.data.scales import scale_of
from linreg_gui.charts.primitives.figure import Box, Figure
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Flags


def chosen_columns(scene: Scene) -> tuple[str, ...]:
    """The chosen columns that the table has. The first is drawn as y."""
    return tuple(name for name in scene.view.columns if name in scene.study.table.by_name)


def _chosen_and_model_columns(scene: Scene) -> tuple[str, ...]:
    """The chosen columns, then the model's, so that an export needs no choice."""
    settings, table = scene.study.settings, scene.study.table
    names = dict.fromkeys((*chosen_columns(scene), settings.y, *(settings.x or ())))
    return tuple(name for name in names if name and name in table.by_name)


def has_two_columns(scene: Scene) -> bool:
    return len(_chosen_and_model_columns(scene)) >= 2


def correlations_chart(scene: Scene) -> Figure:
    return correlation_map(scene.study.table)


def distribution_chart(scene: Scene) -> Figure:
    return distribution(scene.study.table[_chosen_and_model_columns(scene)[0]], scene.selection)


def pair_chart(scene: Scene) -> Figure:
    y, x = (scene.study.table[name] for name in _chosen_and_model_columns(scene)[:2])
    return pair(y, x, scene.selection)


def scatter_matrix_chart(scene: Scene) -> Figure:
    chosen = chosen_columns(scene)
    return scatter_matrix(
        scene.study.table, chosen if chosen[2:] else _chosen_and_model_columns(scene)
    )


BY_COUNT = correlations_chart, distribution_chart, pair_chart, scatter_matrix_chart
"""The chart for no chosen columns, one, two, and more."""


def rows_in_bars(scene: Scene, box: Box) -> Flags:
    """The rows of the bars, or the cells of counts, that `box` touches."""
    *up, across = (scale_of(scene.study.table[name]) for name in chosen_columns(scene))
    rows = across.rows_in_bars(box.left, box.right)
    return rows & up[0].rows_in_bars(box.bottom, box.top) if up else rows
