"""Tabs whose pages are made when they are first shown."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from linreg_gui.qt.widgets.basics import stack, tabbed, tip


class Page(NamedTuple):
    title: str
    explanation: str
    make: Callable[[], QWidget]


class Tabs(QTabWidget):
    def __init__(
        self, name: str, pages: Mapping[str, Page], chosen: Callable[[str], object]
    ) -> None:
        super().__init__(documentMode=True)
        self.pages = pages
        self._names = list(pages)
        self._made: dict[str, QWidget] = {}
        tabbed(self.tabBar(), name, name).setExpanding(False)
        for index, page in enumerate(pages.values()):
            self.addTab(QWidget(), page.title)
            self.setTabToolTip(index, tip(page.explanation))
        self.currentChanged.connect(lambda index: chosen(self._names[index]))

    def page(self, name: str) -> QWidget:
        if name not in self._made:
            self._made[name] = self.pages[name].make()
            holder = self.widget(self._names.index(name))
            assert holder is not None
            stack(holder, self._made[name])
        return self._made[name]

    def offer(self, current: str, hidden: Collection[str]) -> None:
        if current in hidden or current not in self.pages:
            current = self._names[0]
        self.page(current)
        with QSignalBlocker(self):
            for index, name in enumerate(self._names):
                if self.isTabVisible(index) == (name in hidden):
                    self.setTabVisible(index, name not in hidden)
            self.setCurrentIndex(self._names.index(current))
