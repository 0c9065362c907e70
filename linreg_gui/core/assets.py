"""The folder of the icon, the theme and the thumbnails, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# The wheel has resources/ inside the package. An editable install leaves it beside the package.
RESOURCES = (
    _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
)
