"""The start screen: Open, the recent files and the blank canvas, beside the lessons in order."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QIcon, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from linreg_gui.core import assets
from linreg_gui.core.formatting import shortened
from linreg_gui.lessons.catalogue import CHAPTERS, LESSONS
from linreg_gui.lessons.script import Script
from linreg_gui.qt.documents.documents import Documents, recent_files
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import (
    Scrolling,
    beside,
    button,
    heading,
    label,
    literal,
    replace_widget,
    row,
    stack,
    styled,
    tabbed,
)
from linreg_gui.qt.widgets.dialogs import ask_to_open
from linreg_gui.study.actions.canvas import begin_canvas

MAX_RECENT = 6
CARD_WIDTH, GAP = 195, 8
MAX_COLUMNS = 5
PICTURE_SHAPE = 0.4  # height over width
CANVAS_MARGINS = 270, 110, 12, 0  # as around the fit in Watch, so that the points stay in place
FIRST_CLICKS = {
    False: "Click to place points. The fit appears with the second.",
    True: "Click for class A. Shift-click or right-click for class B. "
    "The boundary appears once there is one of each.",
}


class Gallery(Scrolling):
    """A card for each lesson under its chapter's heading, in as many columns as fit."""

    def __init__(self, documents: Documents) -> None:
        super().__init__(inside := QWidget())
        self._grid = QGridLayout(inside)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        numbered = enumerate(LESSONS.items(), 1)
        self.cards = {name: _card(number, script, documents) for number, (name, script) in numbered}
        self._headings = [styled(label(title), "section") for title in CHAPTERS]
        self._arrange(1)

    def _arrange(self, columns: int) -> None:
        line = 0
        for title, scripts in zip(self._headings, CHAPTERS.values(), strict=True):
            self._grid.addWidget(title, line, 0, 1, columns)
            for index, script in enumerate(scripts):
                line += index % columns == 0
                self._grid.addWidget(self.cards[script.name], line, index % columns)
            line += 1

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        columns = min(max(int(room / (CARD_WIDTH * theme.scale_of(self) + GAP)), 1), MAX_COLUMNS)
        width = (room - GAP * (columns - 1)) // columns
        picture = QSize(width - 2 * GAP, round(PICTURE_SHAPE * (width - 2 * GAP)))
        for card in self.cards.values():
            card.setIconSize(picture)
            card.setFixedWidth(width)
        self._arrange(columns)


def _card(number: int, script: Script, documents: Documents) -> QToolButton:
    card = styled(tabbed(QToolButton(), script.title, script.about), "card")
    card.setText(literal(f"{number}  {script.title}"))
    card.setIcon(QIcon(str(script.thumbnail)))
    card.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    card.clicked.connect(lambda: open_lesson(documents, script))
    return card


class Welcome(QStackedWidget):
    def __init__(self, documents: Documents) -> None:
        super().__init__()
        self._documents = documents
        logo = QLabel()
        logo.setPixmap(QIcon(str(assets.RESOURCES / "icon.png")).pixmap(56))
        choose = partial(ask_to_open, self, "Open", documents.open)
        self.open = button("Open a file…", "A table of data, or a saved study", choose)
        self._recent_title = styled(label("Recent"), "section")
        self._recent = [
            styled(button("", "", partial(self._open_recent, index)), "link")
            for index in range(MAX_RECENT)
        ]
        line, classes = (partial(self.draw, classes=classes) for classes in (False, True))
        side = stack(
            QWidget(),
            logo,
            heading("linreg-gui"),
            label("Watch a regression being fitted, or get the results at once.", wrap=True),
            label(),
            styled(self.open, "primary"),
            label("or drop one here, or paste cells from a spreadsheet", wrap=True, muted=True),
            button("New table", "Type your data into an empty sheet", documents.new_table),
            label(),
            styled(label("Blank canvas"), "section"),
            button("Draw points for a line", "Click to add points, and the fit follows", line),
            button("Draw two classes", "Click to add points, and the boundary follows", classes),
            label(),
            self._recent_title,
            *self._recent,
            None,
            gap=5,
        )
        side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.gallery = Gallery(documents)
        intro = row(
            heading("Lessons"), label("New to this? Start with the first.", muted=True), None
        )
        lessons = stack(QWidget(), intro, self.gallery, gap=GAP)
        start = beside(QWidget(), (side, 2), (lessons, 9), gap=32)
        start.setContentsMargins(28, 16, 16, 0)
        self.addWidget(start)

        self.canvas, self._how = QWidget(), heading("")
        back = button("Back", "To the start screen", partial(self.setCurrentIndex, 0))
        self._around_canvas = stack(QWidget(), self.canvas)
        bar = row(back, self._how, None, margin=12, gap=16)
        self.addWidget(stack(QWidget(), bar, (self._around_canvas, 1)))
        self._list_recent()
        documents.changed.connect(self._list_recent)

    def draw(self, *, classes: bool) -> None:
        """Show the blank canvas."""
        from linreg_gui.qt.start.first_points import FirstPoints  # it loads pyqtgraph

        canvas, scale = FirstPoints(classes=classes), theme.scale_of(self)
        canvas.ready.connect(
            lambda: self._documents.open(partial(begin_canvas, (*canvas.points,), classes=classes))
        )
        self.canvas = replace_widget(self.canvas, canvas)
        self._around_canvas.setContentsMargins(*(round(scale * each) for each in CANVAS_MARGINS))
        self._how.setText(FIRST_CLICKS[classes])
        self.setCurrentIndex(1)

    def _open_recent(self, index: int) -> None:
        self._documents.open(self._names[index])

    @Slot()
    def _list_recent(self) -> None:
        self._names = recent_files()[:MAX_RECENT]
        self._recent_title.setVisible(bool(self._names))
        for index, made in enumerate(self._recent):
            made.setVisible(index < len(self._names))
        for made, name in zip(self._recent, self._names, strict=False):
            _label_with_file_name(made, name)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.setCurrentIndex(0)


def _label_with_file_name(made: QPushButton, name: str) -> None:
    short = shortened(Path(name).name, 30)
    tabbed(made, short, name).setText(literal(short))
