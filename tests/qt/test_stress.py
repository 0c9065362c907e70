"""Random actions on the real window.

LINREG_STRESS_ACTIONS and LINREG_STRESS_SEED choose a longer or another run. Time is simulated, so
a seed repeats its actions, and they are listed in actions.log in the test's temporary folder.
With LINREG_STRESS_CLOCK=real the threads truly run at once, and a run cannot be repeated.
"""

import os
from contextlib import nullcontext

import pytest

from tests.qt.stress.checks import check_at_rest
from tests.qt.stress.monkey import Monkey
from tests.qt.stress.simulation import HUNG_AFTER, simulated_time

ACTIONS = int(os.environ.get("LINREG_STRESS_ACTIONS", "1000"))
SEED = int(os.environ.get("LINREG_STRESS_SEED", "0"))
REAL_CLOCK = os.environ.get("LINREG_STRESS_CLOCK") == "real"


@pytest.fixture
def simulation(qapp):
    with nullcontext() if REAL_CLOCK else simulated_time(SEED) as made:
        yield made


@pytest.fixture
def monkey(simulation, user):
    """The monkey. `simulation` comes first, so that the window closes in simulated time too."""
    if simulation:
        user.until, user.wait = simulation.until, simulation.wait
    user.timeout_ms = 1000 * HUNG_AFTER
    return Monkey(user, SEED)


def test_random_actions(monkey, user, caplog, qtbot):
    user.start(monkey.files[1])
    try:
        for count in range(1, ACTIONS + 1):
            with qtbot.capture_exceptions() as raised:  # in slots, so as to stop at the first
                monkey.act()
                if count % 20 == 0:
                    check_at_rest(user)
            if raised:
                raise raised[0][1]
            assert not caplog.records, caplog.text
    finally:
        (user.folder / "actions.log").write_text("\n".join(map(str, monkey.log)), "utf-8")
        print(f"The last of {count} actions:", *monkey.log[-30:], sep="\n")
        print("Settings:", user.study and user.study.settings)
        print("Tried:", dict(monkey.uses))
