"""The topics of the Step view."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg_gui.models.problem import Problem
from linreg_gui.presentation.worked.gradient import gradient_by_rows
from linreg_gui.presentation.worked.hessian import hessian_at_step
from linreg_gui.presentation.worked.likelihood import has_likelihood, likelihood
from linreg_gui.presentation.worked.model import model_and_loss
from linreg_gui.presentation.worked.normal_equation import has_normal_equation, normal_equation
from linreg_gui.presentation.worked.notation import notation_for
from linreg_gui.presentation.worked.step import worked_step
from linreg_gui.study.study import Study


class Topic(NamedTuple):
    label: str
    work: Callable[[Study], str]
    applies: Callable[[Problem], bool] = lambda problem: True


TOPICS = {
    "step": Topic("This step", worked_step),
    "model": Topic("Model and loss", model_and_loss),
    "likelihood": Topic("Likelihood", likelihood, has_likelihood),
    "gradient": Topic("Gradient", gradient_by_rows),
    "hessian": Topic("Hessian", hessian_at_step),
    "equation": Topic("Normal equation", normal_equation, has_normal_equation),
}


def topics_for(problem: Problem) -> dict[str, str]:
    """The label of each topic that applies, by name."""
    omitted = notation_for(problem).omitted_topics
    topics = {name: topic for name, topic in TOPICS.items() if name not in omitted}
    return {name: topic.label for name, topic in topics.items() if topic.applies(problem)}


@np.errstate(all="ignore")
def worked(study: Study, topic: str) -> str:
    """Return a topic's page as HTML with formulas, or the step's if the topic does not apply."""
    return TOPICS[topic if topic in topics_for(study.problem) else "step"].work(study)
