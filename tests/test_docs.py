"""The docs' commands and code run, their links lead somewhere, and what they quote is true."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import statsmodels.api as sm
from pytest import approx

import linreg_gui
from linreg_gui.cli import fit_parser
from linreg_gui.models import catalogue as models
from linreg_gui.optim import catalogue
from tests.qt.conftest import user  # noqa: F401
from tests.qt.walkthroughs import EXAMPLES, WALKTHROUGHS, on_screen
from tests.samples import HOUSES, column

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / name], re.DOTALL)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "docs/examples")
    Path("houses.csv").write_text(blocks("docs/reference.md", "csv")[0])
    Path("sales.csv").write_text("Sales\n\nregion;cost;sales\n1;1,5;2\n2;2,5;4\n1;3,5;5\n2;4;9\n")


def test_commands(command):
    lines = [
        line
        for text in PAGES.values()
        for line in re.findall("(?m)^linreg-gui fit (docs.*|houses.*|run.*|sales.*)", text)
    ]
    assert len(lines) >= 7
    for line in lines:
        status, out, err = command(*shlex.split(line))
        assert (status, err, "converged" in out) == (0, "", True), line


@pytest.mark.parametrize("name", ["README.md", "docs/reference.md"])
def test_python(name, qtbot, capsys, own_preferences):
    names = {}
    exec("".join(blocks(name, "python")), names)
    assert "ci_low" in capsys.readouterr().out
    if window := names.get("window"):
        qtbot.addWidget(window)
        qtbot.waitUntil(lambda: window.result() is not None, timeout=60_000)
        assert window.result().settings.alpha == 0.1


def test_adding_a_solver(monkeypatch):
    monkeypatch.setitem(catalogue.SOLVERS, "sign", None)
    exec("".join(blocks("docs/architecture.md", "python")[:2]), dict(vars(catalogue)))
    assert linreg_gui.fit(HOUSES, solver="sign").converged


def test_adding_a_family(monkeypatch):
    monkeypatch.setitem(models.MODELS, "inverse-gaussian", None)
    exec("".join(blocks("docs/architecture.md", "python")[2:]), dict(vars(models)))
    family = sm.families.InverseGaussian(sm.families.links.Log())
    theirs = sm.GLM(HOUSES["price"], sm.add_constant(HOUSES["area"]), family)
    theirs = theirs.fit(tol=1e-14, tol_criterion="params")
    result = linreg_gui.fit(HOUSES, model="inverse-gaussian", predict=HOUSES)
    assert result.raw == approx(theirs.params)
    assert column(result, "std_error") == approx(theirs.bse)
    assert result.statistics["deviance"] == approx(theirs.deviance)
    assert "aic" not in result.statistics
    assert linreg_gui.fit(HOUSES, model="inverse-gaussian", solver="lbfgs").converged
    assert linreg_gui.fit(HOUSES, model="inverse-gaussian", solver="fista", lasso=0.1).converged
    for suffix in ("html", "tex", "csv", "svg", "linreg", "py"):
        result.save(f"fit.{suffix}")
    assert runpy.run_path("fit.py")["predict"](HOUSES) == approx(theirs.mu)


def test_every_option_is_documented():
    text = "".join(text for path, text in PAGES.items() if path.name != "CHANGELOG.md")
    for action in fit_parser()._actions[2:]:
        assert any(f"`{option}" in text for option in action.option_strings), action.dest


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall("(?m)^#+ (.*)", path.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([^#)]*)#?([^)]*)\)", text):
            target = path.parent / name if name else path
            assert target.exists(), (path.name, name)
            assert not anchor or anchor in anchors(target), (path.name, name, anchor)


def test_every_page_and_picture_is_linked():
    text = "".join(PAGES.values())
    for path in (ROOT / "docs").rglob("*.*"):
        assert re.search(rf"[(/]{re.escape(path.name)}[#)]", text), path.name


def test_the_example_files_are_those_of_their_generator():
    script = runpy.run_path(str(ROOT / "packaging" / "make_examples.py"))
    for path in EXAMPLES.iterdir():
        assert path.read_text() == script[path.stem]().write_csv()


@pytest.mark.parametrize("name", WALKTHROUGHS)
def test_a_walkthrough_quotes_the_labels_and_numbers_on_screen(name, user):  # noqa: F811
    page = PAGES[ROOT / "docs" / f"{name}.md"]
    screens = [(picture, on_screen(user)) for picture in WALKTHROUGHS[name](user)]
    assert re.findall(r"images/(.*)\.png", page) == [each for each, _ in screens if each]
    shown = "\n".join(text for _, text in screens)
    for path in re.findall(r"\*\*(.*?)\*\*", page):
        for label in path.split(" > "):
            assert re.search(f"(?m)^{re.escape(label)}(…| ▾)?$", shown), label
    number = r"(?<![\w.])−?\d+(?:[.,]\d+|\d)"  # of two or more digits
    assert set(re.findall(number, page)) - set(re.findall(number, shown)) == set()
