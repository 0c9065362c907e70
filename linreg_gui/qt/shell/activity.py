"""A card that floats over the window while something takes long, with Cancel."""

from PySide6.QtCore import QTimer, Slot
from PySide6.QtWidgets import QFrame, QLayout, QProgressBar, QWidget

from linreg_gui.qt.threads.workers import Task, WorkerPool
from linreg_gui.qt.widgets.basics import action, button, described, label, row, stack, styled
from linreg_gui.qt.workbench import Workbench

SLOW_SECONDS = 0.4
NOTICE_MS = 3500


class Activity(QFrame):
    """The progress card. It also shows short notices, such as that a file has been written."""

    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        styled(self, "toast")
        self._pools: tuple[WorkerPool, ...] = workbench.controller.pool, workbench.pool
        self.text = label()
        self._bar = described(QProgressBar(textVisible=False), "Progress", "How far the work is")
        self._bar.setFixedWidth(160)
        self.cancel = button("Cancel", "Stop this work (Esc)", self._cancel)
        self._escape = action(self, "cancel", "Cancel", "Stop this work", self._cancel, "Esc")
        self.addAction(self._escape)
        stack(self, row(self.text, self._bar, self.cancel, gap=10), margin=8)
        self._notice = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(self._show_slow_task)
        self._poll.start()
        workbench.said.connect(self._show_notice)
        self.hide()

    def _slow_tasks(self) -> list[tuple[WorkerPool, Task]]:
        return [
            (pool, task)
            for pool in self._pools
            for task in pool.tasks
            if task.label and task.age > SLOW_SECONDS
        ]

    def _cancel(self) -> None:
        for pool, task in self._slow_tasks():
            pool.cancel(task)
        self._show_notice("Cancelled.")

    @Slot(str)
    def _show_notice(self, text: str) -> None:
        self._notice.start()
        self._pop_up(text, working=False)

    @Slot()
    def _show_slow_task(self) -> None:
        if slow := self._slow_tasks():
            task = slow[0][1]
            self._notice.stop()
            self._bar.setMaximum(0 if task.fraction is None else 100)
            self._bar.setValue(int(100 * (task.fraction or 0)))
            self._pop_up(f"{task.label}…", working=True)
        elif not self._notice.isActive():
            self.hide()

    def _pop_up(self, text: str, *, working: bool) -> None:
        self.text.setText(text[:120])
        self._bar.setVisible(working)
        self.cancel.setVisible(working)
        self._escape.setEnabled(working)
        self.show()
        for layout in self.findChildren(QLayout)[::-1]:
            layout.activate()
        self.adjustSize()
        room = self.window().rect()
        self.move(room.center().x() - self.width() // 2, room.bottom() - self.height() - 64)
        self.raise_()
