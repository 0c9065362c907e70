"""The penalties, by the name of the setting that holds each one's λ."""

from linreg_gui.models.penalties.lasso import Lasso
from linreg_gui.models.penalties.penalty import Penalty
from linreg_gui.models.penalties.ridge import Ridge

PENALTIES: dict[str, type[Penalty]] = {"ridge": Ridge, "lasso": Lasso}
