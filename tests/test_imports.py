"""No modules import each other in a circle, not even for type annotations."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import linreg_gui

ROOT = Path(linreg_gui.__file__).parent


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_there_is_no_import_circle():
    paths = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
        for path in ROOT.rglob("*.py")
    }
    graph = {name: paths.keys() & set(imported_by(path)) for name, path in paths.items()}
    assert "linreg_gui.optim.state" in graph["linreg_gui.optim.step"]
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the modules
