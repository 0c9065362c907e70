from linreg_gui.charts.primitives.figure import Key
from linreg_gui.charts.primitives.strip import flow


def rows_of(caption):
    placed = list(flow([Key("x" * 70), Key(caption)], 100, len))
    return [(each.row, each.key.text) for each in placed[1:]]


def test_a_short_caption_moves_to_the_next_row_whole():
    assert rows_of("mean ± SD (n = 3)") == [(1, "mean ± SD (n = 3)")]


def test_a_long_caption_fills_the_row_and_wraps():
    assert rows_of(" ".join(["word"] * 20)) == [(0, "word word word"), (1, " ".join(["word"] * 17))]
