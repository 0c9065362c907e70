"""Migrations of the study manifest from each earlier format to the next."""

import re
from collections.abc import Callable
from typing import Any

Manifest = dict[str, Any]

TRACE_OF_FORMAT_1 = ["excess", "gradient_norm", "alpha", "passes", "evaluations", "seconds"]


def _from_1(old: Manifest) -> Manifest:
    runs = [
        {
            **run,
            "data": 0,
            "name": "",
            "label": "",
            "automatic": False,
            "segments": run["legs"],
            "trace": {"columns": TRACE_OF_FORMAT_1, "values": run["trace"]},
        }
        for run in old["runs"]
    ]
    return {
        "format": 2,
        "tables": [old["table"]],
        "data": [{"table": 0, "edits": old["edits"]}],
        "settings": old["settings"],
        "runs": runs,
        "set_aside": [],
        "step": old["clock"],
        "racing": old["racing"],
        "kept_fits": [],
        "to_predict": {"rows": [{}], "measured": ""},
        "lesson": {"title": old["title"], "about": old["about"], "steps": []},
        "defaults": {"y": None, "x": None, "notes": []},
        "canvas": False,
        "view": _view_from_1(old["view"]),
    }


def _view_from_1(old: Manifest) -> Manifest:
    """Migrate a view from format 1, which had one workspace. Some pages moved to Analyse."""
    view = {**old, "workspace": "watch"}
    if old["tab"] in ("residuals", "ridge"):
        view["analyse_tab"] = old["tab"]
    if old["sheet"] in ("predict", "classes"):
        view["analyse_sheet"] = old["sheet"]
    if old["sheet"] == "statistics":
        view["result_tab"] = "statistics"
    if (old["across"], old["up"]) == (0, 1):  # this pair meant the default
        del view["across"], view["up"]
    return view


def _other_settings(old: Manifest) -> list[Manifest]:
    """The settings of format 2's runs, kept fits and lesson steps, as changes to the study's."""
    segments = [segment for run in old["runs"] + old["set_aside"] for segment in run["segments"]]
    of_runs = [each[part] for each in segments for part in ("asked", "settled")]
    return of_runs + [each["settings"] for each in old["kept_fits"] + old["lesson"]["steps"]]


def _without_missing_rows(old: Manifest) -> None:
    """Add a `where` condition, in place, for rows that format 2 dropped where missing(x) held."""
    base = dict(old["settings"])
    for settings in (old["settings"], *_other_settings(old)):
        formula, where = (settings.get(name, base.get(name)) for name in ("formula", "where"))
        tests = re.findall(r"\b(?:missing|is\.na)\s*\((?:`[^`]*`|[^()`])*\)", formula or "")
        conditions = [f"not {test}" for test in tests]
        if conditions:
            where = " and ".join([f"({where})", *conditions] if where else conditions)
        if where != old["settings"].get("where") or "where" in settings:
            settings["where"] = where


def _coding(old: Manifest) -> str:
    """Choose the category coding. Format 2 used R's, which can differ under a penalty or “:”."""
    rivals = [rival for step in old["lesson"]["steps"] for rival in step["rivals"]]
    differs = any(
        each.get("ridge") or each.get("lasso") or ":" in (each.get("formula") or "")
        for each in (old["settings"], *_other_settings(old), *rivals)
    )
    return "treatment" if differs else "invariant"


def _view_from_2(old: Manifest) -> Manifest:
    """Migrate a view from format 2: choose the page of Analyse that holds the pane last used."""
    sheet, checks = old.get("analyse_sheet", "data"), old.get("analyse_tab", "residuals")
    results = old.get("result_tab", "coefficients")
    pages = {"predict": "predict", "inverse": "predict", "models": "compare", "classes": "checks"}
    by_pane = {
        "fit": ("fit", "fit", results),
        "results": ("fit", "fit", results),
        "data": (pages.get(sheet, "fit"), sheet, sheet),
        "checks": ("checks" if checks == "residuals" else "compare", checks, ""),
    }
    pane = "data" if sheet != "data" else "checks" if checks != "residuals" else "fit"
    view = dict(old)
    if old.get("workspace") == "analyse":
        sides = {"fit": "chart", "checks": "chart", "results": "table", "data": "table"}
        pane = old["maximised"] if old.get("maximised") in by_pane else pane
        view |= {"maximised": sides.get(old.get("maximised", ""), "")}
    if by_pane[pane] != ("fit", "fit", "coefficients"):
        view |= dict(zip(("page", "chart", "table"), by_pane[pane], strict=True))
    return view


def _without_formulas(lesson: Manifest) -> Manifest:
    """Escape a lesson's dollar signs, which were always text in format 2."""

    def escaped(part: Manifest, *names: str) -> Manifest:
        return part | {name: str(part[name]).replace("$", r"\$") for name in names}

    steps = [escaped(step, "text") for step in lesson["steps"]]
    return escaped(lesson, "about") | {"steps": steps}


def _from_2(old: Manifest) -> Manifest:
    _without_missing_rows(old)
    new = {**old, "format": 3, "to_predict": {**old["to_predict"], "table": None}}
    new["view"] = _view_from_2(old["view"])
    steps = [{**step, "view": _view_from_2(step["view"])} for step in old["lesson"]["steps"]]
    new["lesson"] = _without_formulas({**old["lesson"], "steps": steps})
    new["data"] = [{**each, "preparation": []} for each in old["data"]]
    new["hidden_runs"] = new.pop("set_aside")
    new["settings"] = {**new["settings"], "coding": _coding(old)}
    if new["settings"].get("model") == "curve":
        new["settings"]["intervals"] = "wald"
    return new


MIGRATIONS: dict[int, Callable[[Manifest], Manifest]] = {1: _from_1, 2: _from_2}
"""Keyed by the format that each reads. Each returns the next format."""


def migrated(manifest: Manifest) -> Manifest:
    while manifest["format"] in MIGRATIONS:
        manifest = MIGRATIONS[manifest["format"]](manifest)
    return manifest
