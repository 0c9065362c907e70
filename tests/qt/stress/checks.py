"""What must hold after any sequence of actions."""

from PySide6.QtWidgets import QComboBox, QTableView

from tests.study.comparing import reopened


def check_at_rest(user):
    """At rest, everything on screen belongs to the present study, which can be saved whole."""
    window = user.window

    def at_rest():
        window.workbench.controller.pause()  # a change that was on its way may have set it playing
        for task in window.workbench.pool.tasks:
            if task.label.endswith(".gif") and task.age > 2:  # a long animation can take minutes
                window.workbench.pool.cancel(task)
        return window.workbench.idle

    user.until(at_rest)
    if not (study := user.study):
        return
    settings = study.settings
    assert not user.stale_views()
    again = reopened(study, user.folder)
    if study.unfitted:
        assert study.unfitted.reason
        assert window.workbench.view.workspace == "data"
        assert window.result() is None
        assert not window.exports.menuAction().isEnabled()
        return
    in_force = study.run.segment_from(study.state.iteration).given
    for part in ("objective", "method"):
        assert in_force.part(part) == settings.part(part)
    for name in ("model", "solver", "loss"):
        if (box := window.workspace.findChild(QComboBox, name)) and box.isVisible():
            assert box.currentData() == getattr(settings, name)
    if window.watch.playback.isVisible():
        assert window.watch.playback.step.text().startswith(f"Step {study.state.iteration:,}")
    if (table := window.workspace.findChild(QTableView, "table")) and table.isVisible():
        assert table.model().table is study.table
    report = window.result().to_dict()
    assert report["iterations"] == study.state.iteration
    assert again.result.to_dict() == study.result.to_dict()
