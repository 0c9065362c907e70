"""The ROC curve of a logistic fit at the step on show."""

from linreg_gui.charts.figure import Axis, Figure, Key, Line, Mark, dot, message, segment
from linreg_gui.charts.palette import run_colour
from linreg_gui.charts.scene import Scene


def roc_chart(scene: Scene) -> Figure:
    study = scene.study
    if not study.problem.design.classes:
        return message("Only a logistic model has an ROC curve.")
    ranking, threshold = study.result.ranking, study.settings.threshold
    counts, colour = ranking.confusion(threshold), run_colour(study.run.number)
    false = counts.false_positive / ranking.negatives.total
    marks: dict[str, Mark] = {
        "chance": segment((0, 1), (0, 1), "muted"),
        "roc": Line(*ranking.curve(), colour),
        "threshold": dot(false, counts.true_positive / ranking.positives.total, "accent"),
    }
    keys = (
        Key(f"ROC, area {ranking.area():.4f}", colour, "line"),
        Key(f"threshold {threshold:g}", "accent", "circle"),
    )
    axes = (Axis(f"{kind} positive rate", -0.03, 1.03) for kind in ("false", "true"))
    return Figure(next(axes), next(axes), marks, keys)
