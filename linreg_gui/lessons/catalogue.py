"""The chapters and their lessons, in order."""

from linreg_gui.lessons import classification, descent, least_squares, overfitting, solvers
from linreg_gui.lessons.script import Script

CHAPTERS = {
    chapter.TITLE: [make() for make in chapter.LESSONS]
    for chapter in (least_squares, descent, overfitting, classification, solvers)
}
LESSONS = {script.name: script for scripts in CHAPTERS.values() for script in scripts}


def lesson_after(title: str) -> Script | None:
    """The lesson that follows the built-in one with this title, if there is one."""
    scripts = list(LESSONS.values())
    return dict(zip((each.title for each in scripts), scripts[1:], strict=False)).get(title)
