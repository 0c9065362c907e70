"""Exported figures: where their marks are, what their text says, and the ways to get them."""

import base64
import io
import re
import shutil
import subprocess
import sys
import zlib
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.pens.areaPen import AreaPen
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.mathtext import MathTextParser
from PIL import Image
from pytest import approx

from linreg_gui import InputError, fit
from linreg_gui.charts.catalogue import CHARTS, Entry, charts_for
from linreg_gui.charts.primitives.figure import (
    Area,
    Axis,
    Box,
    Figure,
    Key,
    Line,
    Points,
    Polygon,
    Shade,
    legend_title,
)
from linreg_gui.design.expression import parse
from linreg_gui.export.figures import fonts, pdf_fonts
from linreg_gui.export.figures.drawing import draw
from linreg_gui.export.figures.legends import sort_keys
from linreg_gui.export.figures.text import marked_up
from linreg_gui.presentation.parameter_box import with_error
from linreg_gui.presentation.typesetting import summands
from linreg_gui.study.actions.opening import open_source
from linreg_gui.study.actions.revising import record
from linreg_gui.study.saved.file import open_study, save_study
from linreg_gui.study.settings.figure_style import FigureStyle
from tests.charts.scenes import scene_of
from tests.samples import sample

BASE = {"x": [1, 2, 4, 8, 10], "y": [10, 30, 20, 50, 45]}
DOSES = {"dose": [1, 10, 100, 1000], "y": [1, 3, 2, 5]}


def svg_of(result, folder, **options):
    result.save(folder / "a.svg", **options)
    return ElementTree.parse(folder / "a.svg").getroot()


def texts(root):
    return ["".join(part.strip("\n ") for part in e.itertext()) for e in root.findall(".//{*}text")]


def artist(figure, name):
    return next(each for each in figure.axes[0].get_children() if each.get_label() == name)


def drawn(figure, **style):
    return draw(Entry("", lambda scene: figure, scene_of(BASE)), FigureStyle(**style))


def ticks_in(root, axis):
    """Each tick's number, and its coordinate on the page."""
    groups = (g for g in root.findall(".//{*}g") if g.get("id", "").startswith(f"{axis}tick_"))
    labelled = (g for g in groups if texts(g))
    return np.array(
        [
            (float(texts(g)[0].replace(",", "")), float(g.find(".//{*}use").get(axis)))
            for g in labelled
        ]
    ).T


def markers_in(root):
    group = max(root.findall(".//{*}g"), key=lambda each: len(each.findall("{*}use")))
    return np.array([[float(use.get(axis)) for axis in "xy"] for use in group.findall("{*}use")]).T


def test_points_in_an_svg_are_where_its_ticks_say_with_y_upwards(tmp_path):
    root = svg_of(fit(BASE), tmp_path)
    for axis, places, direction in zip("xy", markers_in(root), (1, -1), strict=True):
        slope, intercept = np.polyfit(*ticks_in(root, axis), 1)
        assert np.sign(slope) == direction  # an SVG's y runs down the page
        assert (places - intercept) / slope == approx(BASE[axis], abs=1e-3)


@pytest.mark.parametrize("kind", ["number", "log"])
def test_every_kind_of_mark_is_painted_in_its_own_place(kind, tmp_path):
    square = np.array([0, 1, 1, 0, 0.0]), np.array([0, 0, 1, 1, 0.0])
    ring = [np.r_[each * 0.9, np.nan, 0.3 + each[::-1] * 0.3] for each in square]
    marks = {
        "points": Points(np.array([0.5]), np.array([2.5]), "run0", opacity=1.0, size=20),
        "line": Line(np.array([1.0, 2]), np.array([2.5, 2.5]), "run1", 9),
        "area": Area(np.array([2.0, 3]), np.zeros(2), np.ones(2), "run2", 1.0),
        "polygon": Polygon(*ring, "run3"),
        "shade": Shade(np.array([[255], [0]], np.uint8), Box(1, 2, 0, 2), "run4", smooth=False),
    }
    picture = drawn(Figure(Axis("", 0, 3, kind), Axis("", 0, 3, kind), marks), dpi=96)
    (path := tmp_path / "a.png").write_bytes(picture.as_bytes(".png"))
    left, bottom, width, height = picture.sheet.axes[0].bbox.bounds
    with Image.open(path) as image:
        for x, y, colour in [
            *((0.5, 2.5, "0072b2"), (1.5, 2.5, "d55e00"), (2.5, 0.5, "009e73")),
            *((0.15, 0.45, "b5559a"), (0.45, 0.45, "ffffff")),
            *((1.5, 0.5, "b07d00"), (1.5, 1.5, "ffffff"), (2.5, 2.5, "ffffff")),
        ]:
            at = round(left + width * x / 3), round(image.height - bottom - height * y / 3)
            assert bytes(image.getpixel(at)[:3]).hex() == colour, (x, y)


def test_python_gets_a_figure_in_the_data_s_units_that_it_can_edit():
    figure = fit(DOSES).figure(log_x=True, y_min=0, y_max=8)
    (axes,) = figure.axes
    assert isinstance(figure, MatplotlibFigure)
    assert (axes.get_xscale(), axes.get_ylim()) == ("log", (0, 8))
    assert artist(figure, "rows").get_xdata() == approx(DOSES["dose"])
    x, y = artist(figure, "now").get_data()
    assert y == approx(np.polyval(np.polyfit(*DOSES.values(), 1), x))
    axes.set_ylim(100, 200)
    assert "200" in [label.get_text() for label in axes.get_yticklabels()]


def test_a_wider_range_extends_the_fitted_line():
    x, _ = artist(fit(BASE).figure(x_min=-20, x_max=40), "now").get_data()
    assert (x.min(), x.max()) == approx((-20, 40))


def test_any_chart_has_a_log_axis_where_its_data_is_positive():
    figure = fit(BASE).figure("residuals", log_x=True)
    fitted = np.polyval(np.polyfit(*BASE.values(), 1), BASE["x"])
    assert figure.axes[0].get_xscale() == "log"
    assert artist(figure, "rows").get_xdata() == approx(fitted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chart": "roc"}, "no chart called “roc”. Its charts are fit, effects, .*residuals"),
        ({"chart": "residuals", "log_y": True}, "cannot be logarithmic"),
        ({"log_x": True, "x_min": 0}, "must be above 0"),
        ({"y_min": 5, "y_max": 5}, "must end above"),
        ({"y_min": "low"}, "y_min must be a number"),
        ({"colour": "red"}, "not a figure option"),
        ({"font": "No Such Font"}, "not installed"),
        ({"width": 4, "height": 3, "text_size": 30}, "no room"),
        ({"width": 120, "height": 120}, "more than the limit"),
    ],
)
def test_a_figure_that_cannot_be_made_is_refused_and_writes_nothing(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        fit(BASE).save(tmp_path / "a.png", **options)
    assert not list(tmp_path.iterdir())


def test_groups_differ_in_marker_and_line_style_and_there_is_no_grid():
    figure = fit(sample(), formula="y ~ a * group").figure()
    points, lines = ([artist(figure, f"{name} {n}") for n in range(3)] for name in ("rows", "now"))
    assert len({each.get_marker() for each in points}) == 3
    assert len({str(each._unscaled_dash_pattern) for each in lines}) == 3
    (legend,) = (each for each in figure.legends if each.get_title().get_text() == "group")
    assert [text.get_text() for text in legend.get_texts()[:3]] == ["north", "south", "west"]
    assert [h.get_marker() for h in legend.legend_handles[:3]] == [p.get_marker() for p in points]
    assert not any(line.get_visible() for line in figure.axes[0].get_ygridlines())


def test_names_and_levels_stay_text_and_every_level_is_labelled(tmp_path):
    levels = ["$a$", r"\alpha", "b_{1}", "_c", "<d>", r"\$e^2$", "a very long level"]
    data = {"$x_1$": levels * 2, "cost $ in $": np.arange(14.0) ** 2}
    result = fit(data, x=["$x_1$"], y="cost $ in $")
    assert {*levels, *data} <= set(texts(svg_of(result, tmp_path, width=8.5, equation=False)))


def test_rotated_level_labels_do_not_overlap(reference):
    result = fit(reference / "files" / "chickwts.csv", formula="weight ~ feed")
    labels = result.figure(width=6, height=9, equation=False).axes[0].get_xticklabels()
    assert [label.get_text()[:4] for label in labels] == [
        "case",
        "hors",
        "lins",
        "meat",
        "soyb",
        "sunf",
    ]
    assert {label.get_rotation() for label in labels} == {45}


@pytest.mark.parametrize(
    ("typed", "drawn_as"),
    [
        ("A_{405}", r"A$\mathregular{_{405}}$"),
        (r"\mu g m^-2", r"μg m$\mathregular{^{{-}2}}$"),
        (r"\Delta\lambda (nm)", "Δλ (nm)"),
        ("body_mass in $ or $", r"body_mass in \$ or \$"),
        (r"$\bar{x}$", r"$\mathregular{\bar{x}}$"),
        (r"$\nosuch$", r"\$\nosuch\$"),
    ],
)
def test_typed_labels(typed, drawn_as):
    assert marked_up(typed) == drawn_as


def test_a_curve_is_typeset_with_its_parameters_in_a_box():
    x = np.array([0.5, 1, 2, 4, 8, 16])
    data = {"s_0": x, "v": 8 * x / (2 + x)}
    figure = fit(data, model="curve", formula="v ~ V*s_0/(K + s_0)").figure(parameters=True)
    lines = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
    assert lines[0].startswith(r"v = $\mathregular{\dfrac{8{\cdot}s\_0}{2+s\_0}}$")
    assert lines[-2:] == ["V = 8", "K = 2"]


@pytest.mark.parametrize(
    ("estimate", "error", "text"),
    [
        (212.6837, 6.947, "212.7 ± 6.9"),
        (-6535.8, 996.1, "−6500 ± 1000"),
        (0.06412, 0.00828, "0.0641 ± 0.0083"),
        (2.3456e-7, 1.2e-9, "(2.346 ± 0.012)×10⁻⁷"),
    ],
)
def test_an_estimate_is_rounded_to_its_error(estimate, error, text):
    assert with_error(estimate, error) == text


@pytest.mark.parametrize("label", ["面积 ひらがな 한국", "吸光度 A_{405}"])
def test_cjk_text_gets_a_font_that_has_it(label):
    if not set(fonts.CJK) & set(fonts.installed()):
        pytest.skip("no Chinese, Japanese or Korean font is installed")
    # Drawn outside the product, a missing glyph would warn, which fails a test.
    figure = fit(BASE).figure(y_label=label)
    figure.canvas.draw()
    families = figure.axes[0].yaxis.label.get_fontfamily()
    assert set(families[:1] if "_" in label else families) & set(fonts.CJK)


def test_text_stays_editable_when_the_user_saves_the_figure(tmp_path):
    figure = fit(BASE).figure()
    figure.axes[0].set_xlabel("edited")
    for name in ("a.pdf", "a.svg"):
        figure.savefig(tmp_path / name)
    assert b"/CIDFontType2" in (pdf := (tmp_path / "a.pdf").read_bytes())
    assert b"/Type3" not in pdf
    assert ">edited</text>" in (tmp_path / "a.svg").read_text("utf-8")
    with PdfPages(tmp_path / "pages.pdf") as pages:  # its fonts are written after the page
        pages.savefig(figure)
    assert b"/Type3" in (tmp_path / "pages.pdf").read_bytes()


def test_a_pdf_embeds_a_cjk_font_as_truetype_with_the_same_outlines(caplog):
    if "Noto Sans CJK SC" not in fonts.installed():
        pytest.skip("Noto Sans CJK, which has PostScript outlines, is not installed")
    chart = Figure(Axis("x"), Axis("y"), {"at": Points(np.ones(1), np.ones(1))})
    pdf = drawn(chart, font="Noto Sans CJK SC", y_label="面积_{2}").as_bytes(".pdf")
    assert b"/Type3" not in pdf
    assert not caplog.records
    streams = re.findall(rb"/Length1 [^>]*>>\nstream\n(.*?)\nendstream", pdf, re.DOTALL)
    embedded = [TTFont(io.BytesIO(zlib.decompress(each))) for each in streams]
    assert all("glyf" in font and "CFF " not in font for font in embedded)

    def ink(font):
        glyphs = font.getGlyphSet()
        glyphs[font.getBestCmap()[ord("面")]].draw(pen := AreaPen(glyphs))
        return pen.value

    path = font_manager.findfont("Noto Sans CJK SC")
    original = TTFont(path.path, fontNumber=path.face_index, lazy=True)
    converted = next(font for font in embedded if ord("面") in font.getBestCmap())
    with original:  # TrueType outlines go clockwise, so their area is negative
        assert -ink(converted) == approx(ink(original), 0.005)


def test_a_pdf_is_written_if_matplotlib_loses_its_private_hook(monkeypatch):
    monkeypatch.setattr(pdf_fonts, "PRIVATE_MODULE", "matplotlib.backends._gone")
    chart = Figure(Axis("x"), Axis("y"), {"at": Points(np.ones(1), np.ones(1))})
    assert b"/CIDFontType2" in drawn(chart).as_bytes(".pdf")


@pytest.mark.parametrize("font", ["sans-serif", "serif"])
@pytest.mark.parametrize("name", ["Größe", "面积"])
def test_an_svg_embeds_each_character_of_its_text_with_its_outline(font, name, caplog):
    if name == "面积" and not set(fonts.CJK) & set(fonts.installed()):
        pytest.skip("no Chinese, Japanese or Korean font is installed")
    chart = Figure(Axis(name), Axis("y"), {"at": Points(np.ones(1), np.ones(1))})
    drawing = drawn(chart, font=font, y_label=r"A_{405} \mu g", title="Title")
    root = ElementTree.fromstring(svg := drawing.as_bytes(".svg"))
    assert svg == drawing.as_bytes(".svg") and len(svg) < 50_000 and not caplog.records
    shown = {c for each in root.findall(".//{*}text") for c in "".join(each.itertext()).split()}
    assert name in shown

    def ink(font, code):
        glyphs = font.getGlyphSet()
        glyphs[font.getBestCmap()[code]].draw(pen := AreaPen(glyphs))
        return pen.value

    rule = r"font-family: '(.+?)'; font-weight: (\d+); font-style: (\w+);.*?base64,(.*?)\)"
    codes = set()
    for family, weight, style, data in re.findall(rule, root.findtext(".//{*}style")):
        embedded = TTFont(io.BytesIO(base64.b64decode(data)))
        wanted = font_manager.FontProperties(family=[family], style=style, weight=int(weight))
        path = font_manager.findfont(wanted)
        with TTFont(path.path, fontNumber=path.face_index, lazy=True) as original:
            for code in embedded.getBestCmap():
                assert ink(embedded, code) == approx(ink(original, code))
                codes.add(chr(code))
    assert codes >= set("".join(shown))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_a_pdf_with_a_one_point_line_is_valid_and_its_text_is_text(tmp_path):
    lone = np.array([0.5, np.nan, 0.7])
    marks = {"one": Line(lone[:1], lone[:1], "ink"), "two": Line(lone, lone, "ink")}
    path = tmp_path / "a.pdf"
    path.write_bytes(drawn(Figure(Axis("dose 面积"), Axis("y"), marks)).as_bytes(".pdf"))
    done = subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8")
    assert (done.stderr, "dose" in done.stdout) == ("", True)
    assert not subprocess.run(["pdftoppm", "-r", "20", path], capture_output=True).stderr


@pytest.mark.parametrize("count", [4, 20])
def test_a_grid_has_a_plot_for_each_panel_in_reading_order(count):
    panels = tuple(
        Figure(
            Axis("x"), Axis("y"), {"at": Points(np.array([n / count]), np.ones(1))}, title=f"P{n}"
        )
        for n in range(count)
    )
    every = drawn(Figure(panels=panels)).sheet.axes
    assert [axes.get_title() for axes in every] == [panel.title for panel in panels]
    assert [axes.lines[0].get_xdata()[0] for axes in every] == approx(np.arange(count) / count)
    places = [(-round(axes.bbox.y0), axes.bbox.x0) for axes in every]
    assert places == sorted(places)
    assert not every[0].bbox.overlaps(every[1].bbox)


@pytest.mark.parametrize("name", CHARTS)
def test_every_chart_of_the_catalogue_can_be_exported(name):
    for model, options in EXAMPLES:
        scene = scene_of(sample(model), 3, y="y", model=model, **options)
        if entries := [entry for entry in charts_for(scene) if entry.name == name]:
            assert draw(entries[0], FigureStyle()).as_bytes(".png", 30).startswith(b"\x89PNG")
            return
    pytest.fail(f"Add a fit to EXAMPLES that has the chart {name}.")


EXAMPLES = [
    ("linear", {"x": ["a", "b"]}),
    ("logistic", {"x": ["a", "b"], "ridge": 0.1}),
    ("softmax", {"x": ["a", "b"]}),
    ("curve", {"formula": "y ~ p + q*a", "by": "group"}),
]


def test_a_study_keeps_its_figures_styles_and_the_report_uses_them(tmp_path):
    style = FigureStyle(y_label="Yield (t)", x_label="Dose", x_max=30.0).for_axes("x", "y")
    study = record(
        open_source(BASE | {"z": [3, 1, 4, 1, 5]}, {"x": ["x"], "y": "y"}), figures={"fit": style}
    )
    save_study(study, path := tmp_path / "a.linreg")
    assert open_study(path).figures == {"fit": style}
    fit(path).save(tmp_path / "a.html")
    assert re.search(r">Yield \(t\)</text>", (tmp_path / "a.html").read_text("utf-8"))
    assert fit(path).figure().axes[0].get_xlim()[1] == 30
    other = fit(path, x=["z"]).figure().axes[0]  # what was chosen for x does not suit z
    assert (other.get_xlabel(), other.get_ylabel(), other.get_xlim()[1] < 6) == (
        "z",
        "Yield (t)",
        True,
    )
    assert replace(study, figures={}).revision != study.revision  # so it counts as unsaved


def test_the_command_loads_matplotlib_only_for_a_figure_and_never_qt(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,1\n2,3\n3,2\n4,5\n")
    script = """if True:
        import sys
        from linreg_gui.cli import main
        assert main(["fit", "a.csv"]) == 0 and "matplotlib" not in sys.modules
        assert main("fit a.csv -o a.png --chart residuals --figure width=5.08 dpi=100".split()) == 0
        assert not {"PySide6", "matplotlib.pyplot"} & set(sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    with Image.open(tmp_path / "a.png") as image:
        assert image.width == approx(200, abs=1)


@pytest.mark.parametrize(
    "name", ["Dose (nM)", "a$b$ 5% #1 {x}_", r"\alpha^2 & 'c' ~" + '"', "IL-6"]
)
def test_a_curve_is_typeset_whatever_its_column_is_called(name):
    x = np.array([0.5, 1, 2, 4, 8, 16])
    figure = fit({name: x, "v": 8 * x / (2 + x)}, model="curve", curve="michaelis-menten").figure()
    line = figure.legends[0].get_texts()[0]
    assert r"\dfrac" in line.get_text()
    glyphs = MathTextParser("path").parse(line.get_text(), prop=line.get_fontproperties()).glyphs
    plain = str.maketrans("\u2010\u02c6\u223c\u2019\u201d", "-^~'\"")
    assert (
        "".join(chr(glyph[2]) for glyph in glyphs).translate(plain).count(name.replace(" ", ""))
        == 2
    )


def test_a_caption_that_ends_in_a_colon_is_not_the_legends_title():
    caption, entry = Key("At site = north:"), Key("a:", "run1", "line")
    assert sort_keys([caption, legend_title("group"), entry])[1:] == ("group", [entry], [caption])


@pytest.mark.parametrize("slope", [1, -1])
def test_the_legend_takes_a_corner_that_has_no_points(slope):
    x = np.linspace(0, 1, 40)
    figure = fit({"x": x, "y": slope * x + 0.02 * np.sin(99 * x)}).figure(equation=False)
    figure.canvas.draw()
    (legend,), (axes,) = figure.legends, figure.axes
    box, points = legend.get_window_extent(), artist(figure, "rows").get_xydata()
    assert axes.bbox.overlaps(box)
    assert box.count_contains(axes.transData.transform(points)) == 0


@pytest.mark.parametrize(
    ("typed", "typeset"),
    [
        ("exp(a - (b - x))", r"\exp(a-(b-x))"),
        ("2^(a/(b*x))", r"2^{a/(b{\cdot}x)}"),
        ("(a + x)^2", "(a+x)^{2}"),
        ("a - (b + x)", r"a {-}\;(b+x)"),
    ],
)
def test_typesetting_keeps_the_brackets_that_matter(typed, typeset):
    assert " ".join(summands(parse(typed, ()))) == typeset


def test_every_installed_font_has_a_regular_and_a_bold_face(caplog):
    """A Light or Condensed family has no face of exactly those weights."""
    for name in fonts.installed():
        for weight in ("normal", "bold"):
            wanted = font_manager.FontProperties(family=[name], weight=weight, size=7.25)
            font_manager.findfont(wanted, fallback_to_default=False)
    assert not caplog.records


def test_a_family_with_only_a_light_face_is_drawn_without_a_warning(monkeypatch, caplog):
    manager = font_manager.fontManager
    path = font_manager.findfont("DejaVu Serif").path
    light = font_manager.FontEntry(path, name="Only Light", weight=200, size="scalable")
    monkeypatch.setattr(manager, "ttflist", [*manager.ttflist, light])
    fonts.installed.cache_clear()
    try:
        chart = Figure(Axis("x"), Axis("y"), {"at": Points(np.ones(1), np.ones(1))})
        drawing = drawn(chart, font="Only Light", title="Title", y_label="A_{405}")
        assert b"font-family: 'Only Light'" in drawing.as_bytes(".svg")
    finally:
        fonts.installed.cache_clear()
    assert not caplog.records
