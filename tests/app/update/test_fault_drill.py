import subprocess
import sys
from pathlib import Path


def test_a_slice_of_the_drill():
    """In a process of its own, since the drill forks."""
    command = [sys.executable, "-m", "benchmarks.fault_drill", "4"]
    result = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "4 of 4 runs" in result.stdout
