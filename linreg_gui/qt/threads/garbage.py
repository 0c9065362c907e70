"""Collecting garbage on the GUI thread. Otherwise a worker could free a widget.

pyqtgraph has the same, but importing it would delay the start screen.
"""

import gc

from PySide6.QtCore import QTimer


def _collect_what_is_due() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    due = [age for age in range(3) if counts[age] > thresholds[age]]
    if 0 in due:
        gc.collect(max(due))


def collect_from_a_timer() -> QTimer:
    """Collect garbage from a timer. After stopping it, the caller must enable `gc` again."""
    gc.disable()
    timer = QTimer(interval=1000)
    timer.timeout.connect(_collect_what_is_due)
    timer.start()
    return timer
