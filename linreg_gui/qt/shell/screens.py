"""The middle of the window, which shows the start screen or one workspace."""

from pkgutil import resolve_name

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.workspaces import WORKSPACES


class Screens(QStackedWidget):
    """The stack of the start screen and the workspaces, each built when it is first needed."""

    def __init__(self, shell: Shell, start: QWidget) -> None:
        super().__init__()
        self._shell, self._workbench = shell, shell.workbench
        self._built: dict[str, Workspace] = {}
        self._used: set[Workspace] = set()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.addWidget(start)
        acted = shell.workbench.controller.acted
        acted.connect(self.prepare)
        for signal in (shell.workbench.view_changed, acted):
            signal.connect(self.show_workspace)

    @Slot()
    def prepare(self) -> None:
        """Build Watch. It must exist before the first study, whose signals fill it."""
        self.workspace("watch")

    def workspace(self, name: str) -> Workspace:
        if name not in self._built:
            if name != "watch":
                self.prepare()  # first, so that a search by object name finds its controls
            self._built[name] = resolve_name(WORKSPACES[name].class_path)(self._shell)
            self.addWidget(self._built[name])
            self._workbench.controller.catch_up()
        return self._built[name]

    @property
    def current(self) -> Workspace:
        return self.workspace(self._workbench.view.workspace)

    def show_start(self) -> None:
        self._workbench.controller.pause()
        self.setCurrentIndex(0)

    @Slot()
    def show_workspace(self) -> None:
        """Show the current workspace. The first time is deferred, as styling it takes a while."""
        if not self._workbench.study:
            return
        if self.current in self._used:
            self._bring_forward()
        else:
            self._workbench.defer(self._bring_forward)

    def _bring_forward(self) -> None:
        if self.currentWidget() is not self.current:
            self._used.add(self.current)
            self.setCurrentWidget(self.current)
            self.setFocus()

    def show_page(self, name: str) -> None:
        """Show a pane's page, in another workspace if the current one does not have it."""
        view = self._workbench.view
        for workspace in map(self.workspace, (view.workspace, *WORKSPACES)):
            if pane := workspace.pane_with(name):
                maximised = pane.name if view.maximised else ""
                self._workbench.show(workspace=workspace.name, maximised=maximised, panes=())
                pane.turn_to(name)
                return

    def save_layouts(self) -> None:
        for workspace in self._used:
            workspace.save_layout()
