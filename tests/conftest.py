import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def reference():
    """The folder with `nist/` and `files/`, which are not part of the project."""
    folder = os.environ.get("LINREG_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LINREG_REFERENCE_DATA does not name the reference data")
    return Path(folder)
