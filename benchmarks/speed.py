"""Times the sandbox against a bare subprocess, in one run: `python benchmarks/speed.py`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from agentkit import Sandbox, load_task
from agentkit.course.catalogue import files_of
from agentkit.course.checker import check_answer
from agentkit.course.exercise import exercises


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(name: str, ours: Callable[[], object], bare: Callable[[], object]) -> None:
    pairs = [(seconds(ours), seconds(bare)) for _ in range(11)]
    ratio = statistics.median(a / b for a, b in pairs)
    print(f"{name:<44}{ratio:5.2f}x  ({statistics.median(a for a, _ in pairs):.2f} s)")


def main() -> None:
    files, busy = files_of(load_task("discount")), "sum(i * i for i in range(3_000_000))"
    with Sandbox() as box, tempfile.TemporaryDirectory() as folder:
        box.warm_up()
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

        def python(*args: str) -> None:
            subprocess.run([sys.executable, *args], cwd=folder, env=env, capture_output=True)

        pytest = partial(python, "-m", "pytest", "-q")
        compare("12 tests / bare pytest", partial(box.run_tests, files), pytest)
        compare(
            "print(1) / bare python",
            partial(box.run_code, "print(1)"),
            partial(python, "-c", "print(1)"),
        )
        compare(
            "a busy loop / bare python", partial(box.run_code, busy), partial(python, "-c", busy)
        )
        checks = [partial(check_answer, e, e.solution, box) for e in exercises().values()]
        compare("the slowest check / bare pytest", max(checks, key=seconds), pytest)
        endless = "def run_loop(*args):\n    while True:\n        pass"
        compare(
            "checking an endless loop / bare pytest",
            partial(check_answer, exercises()["run_loop"], endless, box),
            pytest,
        )


if __name__ == "__main__":
    main()
