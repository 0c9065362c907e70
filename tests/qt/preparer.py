"""What someone does to prepare data in the Data workspace. Each function takes a `User`."""

from PySide6.QtWidgets import QAbstractButton


def open_step(user, kind):
    """Choose a kind of step, such as "column" or "stack", under Add a step. Give its dialog."""
    steps = user.window.workspace.steps
    user.click(steps.add)
    user.menu(steps.menu, kind)
    dialog = user.dialog()
    user.settle()
    return dialog


def confirm(user, dialog):
    user.press("OK", dialog)
    user.settle()


def compute(user, name, expression):
    dialog = open_step(user, "column")
    user.bot.keyClicks(dialog.name, name)
    user.type(dialog.expression, expression)
    user.settle()


def step_buttons(user):
    """For each step in the list, the buttons that edit and remove it."""
    return [row.findChildren(QAbstractButton) for row in user.window.workspace.steps.rows]


def step_titles(user):
    return [edit.text() for edit, _ in step_buttons(user)]
