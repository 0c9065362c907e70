"""Paths of the icon and the examples, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# The wheel has resources/ inside the package. An editable install leaves it beside the package.
RESOURCES = (
    _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
)


def examples() -> list[Path]:
    return sorted((RESOURCES / "examples").glob("*.linreg"))


def thumbnail(example: Path) -> Path:
    """Return the path of an example's picture for the start screen."""
    return example.with_suffix(".png")
