"""Display options. They are saved with a study, and never change a result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """The display options. One that does not apply to the model is ignored."""

    # The fit
    layout: str = ""  # "curve", "plane", "3d" or "observed"; by default what suits the model
    against: str = ""  # the predictor along the x axis; by default the first
    second: str = ""  # the predictor up the y axis of a plane of classes; by default the next
    colour: str = ""  # the column that colours the points; by default a category of the model
    bands: bool = False
    residuals: str = ""  # "sticks" or "squares"
    noise: bool = False  # Gaussian noise around the line, and the likelihood
    handles: bool = False  # two handles by which a straight line can be dragged
    # "sd", "sem" or "ci" of the replicates, "sigma", a column, or "none"; by default a known σ
    error_bars: str = ""
    log_x: bool | None = None  # by default, for a dose–response curve whose doses span decades
    log_y: bool = False
    fit_azimuth: float = -30.0  # the camera of the 3D layout, in degrees
    fit_elevation: float = 24.0

    # The loss by step
    quantity: str = "loss"
    per_pass: bool = False
    logarithmic: bool = True

    # The contours
    across: int = -1  # the two parameters; by default the worst-conditioned pair
    up: int = -1
    follow: bool = True  # an inset that magnifies the optimum as a run approaches it
    angle_test: bool = False  # the angle between the step's direction and the negative gradient
    surface_3d: bool = False  # the loss surface in 3D, in place of its contours
    surface_azimuth: float = 30.0  # its camera, in degrees
    surface_elevation: float = 32.0

    # The effects
    effect: str = ""  # the selected predictor; by default the first
    effect_group: str = ""  # the category within whose levels its means or slopes are given

    # The other charts
    trial: int = 0  # how many of a search's trials to show; 0 for all
    diagnostic: str = ""  # one residual plot; by default the standard ones together
    standardised: bool = True  # the scale of the chart of coefficients
    topic: str = "step"  # of the Step view: a name in `presentation.worked.topics`
    validation: str = ""  # the setting along the Validation chart; by default the likeliest

    columns: tuple[str, ...] = ()  # those that Data charts; the first is drawn as y

    # The window
    workspace: str = ""  # "data", "watch" or "analyse"; by default the user's last choice
    answer_bands: bool = True  # what `bands` is in Analyse
    maximised: str = ""  # the pane that fills the workspace
    presented: tuple[str, ...] = ()  # the panes that are presented; by default the main plots
    panes: tuple[str, ...] = ()  # a lesson step's only panes, without the sidebar or their tools
    control: str = ""  # the one setting that is offered with those panes
    tab: str = "contours"  # beside the fit, in Watch
    sheet: str = "data"  # under the fit, in Watch
    page: str = "fit"  # of Analyse: "fit", "effects", "checks", "compare" or "predict"
    chart: str = ""  # the tab on that page's left; by default its first
    table: str = ""  # the tab on its right
    speed: float = 15.0  # steps a second, after a slower start
