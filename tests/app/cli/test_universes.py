import os
import pty
import subprocess

import pytest

from tests.markets import MARKETDIM, marketdim

REMOVE = [MARKETDIM, "universe", "remove", "sp500"]


def is_listed():
    return "sp500" in marketdim("universe", "list").stdout


def test_without_a_terminal_only_yes_removes_a_universe():
    result = subprocess.run(REMOVE, input="n\n", capture_output=True, text=True)
    assert (result.returncode, "--yes" in result.stderr, is_listed()) == (1, True, True)
    marketdim("universe", "remove", "sp500", "--yes")
    assert not is_listed()


@pytest.mark.parametrize(("typed", "stays"), [(b"n\n", True), (b"y\n", False)])
def test_at_a_terminal_the_answer_decides(typed, stays):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    subprocess.run(REMOVE, stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert is_listed() == stays
