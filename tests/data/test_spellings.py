import pytest
from pytest import approx

from linreg_gui import InputError, fit
from tests.samples import predicted


def means(levels, **options):
    """Each level's mean of 1, 2, 3, …"""
    result = fit({"g": levels, "y": range(1, len(levels) + 1)}, x="g", intercept=False, **options)
    return {row["term"]: row["estimate"] for row in result.coefficients}


@pytest.mark.parametrize("typed", ["North", "NORTH", "north.", "ｎｏｒｔｈ"])
def test_a_word_typed_another_way_is_the_same_category(typed):
    assert means(["north", "south", typed, "south", "north"]) == approx(
        {"g[north]": 3, "g[south]": 3}
    )


def test_where_case_may_matter_the_user_chooses():
    levels = ["aa", "Aa", "aa", "Aa", "aa", "b"]
    with pytest.raises(InputError, match="“Aa” and “aa”"):
        means(levels)
    assert means(levels, spellings="keep") == approx({"g[Aa]": 3, "g[aa]": 3, "g[b]": 6})
    assert means(levels, spellings="merge") == approx({"g[aa]": 3, "g[b]": 6})


def test_new_rows_may_spell_a_level_another_way():
    data = {"g": ["north", "south", "north", "south"], "y": [1, 2, 3, 6]}
    assert predicted(fit(data, x="g", predict={"g": ["South", "south"]}))["value"] == approx([4, 4])
