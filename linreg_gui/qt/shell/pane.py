"""A card in a workspace: one page, or several behind tabs. It can fill the workspace."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTabBar, QWidget

from linreg_gui.qt.widgets.basics import append, explain, heading, row, stack, styled, tabbed
from linreg_gui.qt.widgets.icon_button import IconButton
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.study import Study
from linreg_gui.study.view import View


class Page(NamedTuple):
    """One page of a pane. If its widget has a `tools` widget, that goes in the pane's header."""

    title: str
    explanation: str
    make: Callable[[Workbench], QWidget]
    applies: Callable[[Study], object] = lambda study: True
    other_title: Callable[[View], str] = lambda view: ""  # replaces `title` unless it is empty

    def title_in(self, view: View) -> str:
        return self.other_title(view) or self.title


def show_tabs(bar: QTabBar, names: list[str], visible: list[str], current: str) -> None:
    """Show some of a bar's tabs, and select one, without sending its signals."""
    with QSignalBlocker(bar):
        for index, name in enumerate(names):
            if bar.isTabVisible(index) != (name in visible):
                bar.setTabVisible(index, name in visible)
                bar.updateGeometry()
        bar.setCurrentIndex(names.index(current))


class Pane(QFrame):
    """A card whose pages are built when first shown. The view's `field` names the current page."""

    def __init__(
        self, workbench: Workbench, name: str, pages: Mapping[str, Page], field: str = ""
    ) -> None:
        super().__init__()
        styled(self, "card")
        self.name, self.pages, self._field, self._workbench = name, pages, field, workbench
        self.current = self._wanted = next(iter(pages))
        self._made: dict[str, QWidget] = {}
        self.bar = tabbed(QTabBar(drawBase=False, expanding=False), name, "Choose what is shown")
        self.bar.setUsesScrollButtons(False)
        self.bar.setElideMode(Qt.TextElideMode.ElideRight)
        for index, page in enumerate(pages.values()):
            self.bar.addTab(page.title)
            self.bar.setTabToolTip(index, page.explanation)  # screen readers read it as it is
        self.bar.currentChanged.connect(lambda index: self.turn_to(list(pages)[index]))
        self._title = title = heading(pages[self.current].title)
        title.setIndent(7)
        self.maximise = IconButton("maximise", "Maximise", "Fill the window with this, or go back")
        self.maximise.clicked.connect(self._toggle_maximised)
        self._tools = row(gap=2)
        self._header = row(title, self.bar, None, self._tools, self.maximise, gap=2)
        (title if len(pages) > 1 else self.bar).hide()
        self._focused = False
        stack(self, self._header, None).setContentsMargins(4, 2, 4, 4)
        # The splitters decide the size, so that no page can push its neighbours about.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(240, 130)
        workbench.view_changed.connect(self._sync)

    def page(self, name: str) -> QWidget:
        """Return a page's widget, which is built on first use."""
        if name not in self._made:
            self._build(name)
            self._reveal()
        return self._made[name]

    def _build(self, name: str) -> None:
        """Make a page's widget and its tools, without showing them."""
        made = self._made[name] = self.pages[name].make(self._workbench)
        made.hide()
        append(self, (made, 1))
        if tools := getattr(made, "tools", None):
            tools.hide()
            append(self._tools, tools)

    def offers(self, name: str) -> bool:
        """Whether this pane has the page, and the page applies to the current study."""
        study = self._workbench.study
        return bool(name in self.pages and study and self.pages[name].applies(study))

    def listed(self) -> list[str]:
        """The pages that have a tab now."""
        return list(filter(self.offers, self.pages))

    def turn_to(self, name: str) -> None:
        self._wanted = name
        if self._field:
            self._workbench.show(**{self._field: name})
        self._sync()

    def _build_current_page(self) -> None:
        """Build the page, and show it in a later turn of the event loop, as both take a while."""
        if self.current not in self._made:
            self._build(self.current)
            self._workbench.defer(self._reveal)

    def _reveal(self) -> None:
        """Show the current page. For a lesson's step, the header has only that page's title."""
        has_tabs, page = len(self.pages) > 1 and not self._focused, self.pages[self.current]
        explain(self._title, page.explanation).setVisible(not has_tabs)
        self.bar.setVisible(has_tabs)
        self.maximise.setVisible(not self._focused)
        self._header.setContentsMargins(0, 4 * self._focused, 1, 0)
        for name, made in self._made.items():
            made.setVisible(name == self.current)
            if tools := getattr(made, "tools", None):
                tools.setVisible(name == self.current and not self._focused)

    @Slot()
    def _toggle_maximised(self) -> None:
        large = self._workbench.view.maximised == self.name
        self._workbench.show(maximised="" if large else self.name)

    @Slot()
    def _sync(self) -> None:
        if not (self.isVisible() and self._workbench.study):
            return
        view, names = self._workbench.view, list(self.pages)
        offered = self.listed() or names[:1]
        wanted = getattr(view, self._field) if self._field else self._wanted
        before, self.current = self.current, wanted if wanted in offered else offered[0]
        show_tabs(self.bar, names, offered, self.current)
        self._title.setText(title := self.pages[self.current].title_in(view))
        if title != self.bar.tabText(self.bar.currentIndex()):
            self.bar.setTabText(self.bar.currentIndex(), title)
        if self.current not in self._made:
            self._workbench.defer(self._build_current_page)
        if self.current != before or self._focused != bool(view.panes):
            self._focused = bool(view.panes)
            self._reveal()
        self.maximise.show_shape("restore" if view.maximised == self.name else "maximise")

    def showEvent(self, event: QShowEvent) -> None:
        self._sync()
