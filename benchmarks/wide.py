"""Every other feature, on small, middling, long and wide data."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks import common
from linreg_gui import fit
from linreg_gui.charts.diagnostics.penalty_path import penalty_path_chart
from linreg_gui.charts.diagnostics.residuals import diagnostic_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.scene import Scene
from linreg_gui.data.read import read
from linreg_gui.export.files import write
from linreg_gui.optim.catalogue import solvers_for
from linreg_gui.study.actions.opening import open_source, solve
from linreg_gui.study.saved.file import open_study

SHAPES = {"small": (100, 5), "middling": (10**4, 5), "long": (10**6, 5), "wide": (10**4, 200)}
MAX_WORKBOOK_ROWS = 100_000


def chart(draw, data, **options):
    study = open_source(data, options)
    scene = Scene(study, replace(study.view, diagnostic="quantiles"))
    return lambda: drawable(draw(scene), scene)


def features(folder, rows, predictors):
    """Each is made ready here, and only the function that is yielded is timed."""
    x, y = common.generated(rows, predictors)
    data = common.as_columns(x, y)
    classes, split = data | {"y": 1.0 * (y > 0)}, data | {"y": 1.0 * (x[:, 0] > 0)}
    for solver in solvers_for(fit(data).problem.objective):
        yield f"{solver}, linear", partial(fit, data, solver=solver)
    for solver in ("exact", "gradient", "minibatch", "newton", "lbfgs"):
        yield f"{solver}, logistic", partial(fit, classes, model="logistic", solver=solver)
    yield "separation check", partial(fit, split, model="logistic")
    yield "robust errors", lambda: fit(data, robust=True).to_dict()
    yield "degree 5", lambda: fit(data, x=["x0", "x1"], degree=5).to_dict()
    yield "collinear columns", lambda: fit(data | {"twin": 2 * x[:, 0]}).to_dict()
    yield "τ by cross-validation, 1 predictor", partial(fit, data, x="x0", model="local")
    yield "τ by cross-validation, all", partial(fit, data, model="local")
    yield "λ by cross-validation, linear", chart(penalty_path_chart, data)
    yield "λ by cross-validation, logistic", chart(penalty_path_chart, classes, model="logistic")
    yield "diagnostics", chart(diagnostic_chart, data)
    yield "contours, linear", chart(surface_chart, data)
    yield "contours, logistic", chart(surface_chart, classes, model="logistic")
    yield "predicting every row", partial(fit(data).predict, read(data))

    study, result = solve(data, {"solver": "lbfgs"})
    for name in (
        "a.json",
        "a.tex",
        "a.py",
        "a.svg",
        "a.html",
        "parameters.csv",
        "history.csv",
        "data.csv",
    ):
        title = f"export {name.removeprefix('a')}"
        yield title, partial(write, folder / name, study, replace(result), Path(name).stem)
    yield "saving a study", partial(write, folder / "a.linreg", study, result)
    yield "opening a study", partial(open_study, folder / "a.linreg")

    frame = pl.DataFrame(data)
    yield "clean CSV", partial(read, common.write_csv(folder / "a.csv", data))
    gappy = frame.with_columns(pl.Series("价格", np.where(y > 2, np.nan, y), nan_to_null=True))
    text = gappy.write_csv(separator=";", decimal_comma=True, float_precision=6, null_value="n.d.")
    (folder / "b.csv").write_text(f"Run 7\n\n{text}Source: generated\n", "gbk")
    yield "CSV with title, GBK, decimal commas, strays", partial(read, folder / "b.csv")
    frame.write_parquet(folder / "a.parquet")
    yield "Parquet", partial(read, folder / "a.parquet")
    frame.head(MAX_WORKBOOK_ROWS).write_excel(folder / "a.xlsx")
    yield f"XLSX, up to {MAX_WORKBOOK_ROWS:,} rows", partial(read, folder / "a.xlsx")


def local_report(folder):
    study, result = solve(common.as_columns(*common.generated(45_000, 3)), {"model": "local"})
    write(folder / "local.html", study, result)


def feature_table(folder, shapes):
    for _, work in features(folder, 50, 2):
        work()  # loads every library
    found = {}
    for shape in shapes:
        for name, work in features(folder, *shape):
            found.setdefault(name, []).append(common.duration(common.seconds(work)))
    common.table("feature", *(f"{rows:,} × {predictors}" for rows, predictors in shapes))
    for name, cells in found.items():
        common.line(name, *cells)


def main(names):
    cases = common.chosen(SHAPES | {"local-report": None}, names)
    with TemporaryDirectory() as folder:
        if shapes := [shape for shape in cases.values() if shape]:
            feature_table(Path(folder), shapes)
        if "local-report" in cases:
            spent = common.duration(common.seconds(partial(local_report, Path(folder))))
            print(f"\nA local fit of 45,000 rows × 3, with its report: {spent}")
