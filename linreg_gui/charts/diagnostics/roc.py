"""The ROC curve of a fit of two classes."""

from linreg_gui.charts.primitives.figure import Axis, Figure, Key, Line, Mark, dot, message, segment
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.support import support_for
from linreg_gui.models.problem import Problem


def has_roc(problem: Problem) -> bool:
    return "roc" in support_for(problem).overview


def roc_chart(scene: Scene) -> Figure:
    study = scene.study
    if not has_roc(study.problem):
        return message("An ROC curve needs two classes.")
    ranking, threshold = scene.result.ranking, study.settings.threshold
    counts = scene.result.confusion
    false, true = counts[:, 1] / counts.sum(axis=1)
    marks: dict[str, Mark] = {
        "chance": segment((0, 1), (0, 1), "muted"),
        "roc": Line(*ranking.curve(), scene.fit_colour),
        "threshold": dot(false, true, "ink"),
    }
    keys = [Key(f"ROC, area {ranking.auc():.4f}", scene.fit_colour, "line")]
    if held_out := scene.result.held_out_ranking:
        marks["held out"] = Line(*held_out.curve(), "positive")
        keys.append(Key(f"held out, area {held_out.auc():.4f}", "positive", "line"))
    keys.append(Key(f"threshold {threshold:g}", "ink", "circle"))
    across, up = (Axis(f"{kind} positive rate", -0.03, 1.03) for kind in ("false", "true"))
    return Figure(across, up, marks, tuple(keys), title="ROC curve")
