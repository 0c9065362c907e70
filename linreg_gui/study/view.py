"""What the window shows of a study. It is saved with it, and changes no number."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    against: str = ""  # the predictor along the fit's x axis; by default the first
    second: str = ""  # the predictor up the y axis of a logistic plane; by default the next
    layout: str = ""  # "curve", "plane" or "observed"; by default whichever suits the model
    bands: bool = False
    quantity: str = "loss"
    per_pass: bool = False
    logarithmic: bool = True
    tab: str = "coefficients"  # under the loss chart
    sheet: str = "data"  # under the fit
    across: int = 0  # the two parameters of the loss surface
    up: int = 1
    trial: int = 0  # how many of a search's trials to show; 0 for all
    diagnostic: str = "residuals"
    speed: float = 15.0  # steps a second
