import re
import shutil
import subprocess

import numpy as np
import pytest

from linreg_gui.export.files import write
from linreg_gui.export.latex import escape
from linreg_gui.study.actions.kept_fits import keep_fit
from linreg_gui.study.actions.opening import solve
from linreg_gui.study.actions.steering import steer
from tests.curve.test_groups import FOUR_PL, plate
from tests.samples import sample

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
PAGE = r"\documentclass{article}%s\begin{document}\input{table}\end{document}"


def awkward_names():
    data = sample()
    names = ["dose ≤ 5 μg/m³ at 20 °C", "Größe ą é Площадь 面积", "W" * 25 + "_&_100%_[a]*~^\\"]
    return dict(zip([*names, "y"], (data[n] for n in ("a", "b", "w", "y")), strict=True)), {}


def many_levels():
    data = sample(rows=2000)
    data["group"] = np.array([f"level {n % 150}" for n in range(2000)])
    return data, {"x": ["a", "group"], "exclude": range(1, 901)}


def tiny_numbers():
    data = sample("logistic", 5000)
    return data | {"a": data["a"] * 1e14}, {"model": "logistic", "x": ["a", "b", "group"]}


CASES = {
    "plain": lambda: (sample(), {"x": ["a", "b", "group"], "weights": "w"}),
    "local": lambda: (sample(), {"x": ["a"], "model": "local"}),
    "classes": lambda: (sample("softmax"), {"x": ["a", "group"], "model": "softmax"}),
    "groups": lambda: (plate(3)[0], FOUR_PL),
    "names": awkward_names,
    "long": many_levels,
    "wide": tiny_numbers,
}


@pytest.mark.parametrize("case", CASES)
def test_pdftex_sets_the_table_within_the_page(case, tmp_path):
    write(tmp_path / "table.tex", *solve(*CASES[case]()))
    check_compiles(tmp_path, long=case == "long")


def test_pdftex_sets_many_kept_models_with_awkward_names(tmp_path):
    study = solve(sample(), {"x": ["a"], "y": "y"})[0]
    for n, name in enumerate(["50% & $x_1$", "[a]", "a rather long name for a model", "面积", "e"]):
        study = keep_fit(steer(study, {"degree": n + 1, "robust": n % 2 == 1}), name)
    write(tmp_path / "table.tex", study, study.answer)
    assert "Standard errors & Classical & HC3" in (tmp_path / "table.tex").read_text("utf-8")
    check_compiles(tmp_path, long=True)


def check_compiles(tmp_path, long):
    (tmp_path / "page.tex").write_text(PAGE % (r"\usepackage{longtable}" * long))
    line = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page.tex"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    log = (tmp_path / "page.log").read_text("latin-1")
    assert not re.findall("Overfull.*|Float too large.*|Missing character.*", log)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_hyphens_are_not_joined_into_dashes(tmp_path):
    (tmp_path / "table.tex").write_text(escape("a--b c---d"))
    (tmp_path / "page.tex").write_text(PAGE % "")
    subprocess.run(["pdflatex", "-interaction=batchmode", "page.tex"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=tmp_path, text=True)
    assert text.startswith("a--b c---d")
