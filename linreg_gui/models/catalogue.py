"""Every model. The window and the command build their choices from here."""

from dataclasses import dataclass

TERMS = ("formula", "baseline", "degree", "intercept", "ridge", "ridge_scale", "robust")


@dataclass(frozen=True)
class Model:
    label: str
    settings: tuple[str, ...]


MODELS = {
    "linear": Model("Linear", (*TERMS, "new_weight")),
    "logistic": Model("Logistic", (*TERMS, "positive", "threshold")),
    "local": Model("Locally weighted", ("kernel", "bandwidth", "query", "new_weight")),
}
