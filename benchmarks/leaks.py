"""Shows that sandbox runs leave nothing behind: `python benchmarks/leaks.py [RUNS]`.

It exits with 1 if a process, handle, thread or folder has piled up, or memory has grown by 20 MB.
"""

import gc
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from agentkit import Limits, Sandbox

# Each kind of trouble, and the limit that must end it.
TROUBLE = [
    ("while True: pass", "time"),
    ("import time; time.sleep(60)", "time"),
    ("import os; os.abort()", "crash"),
    ("hoard = bytearray(1 << 30)", "memory"),
    ("while True: print('x' * 9999)", "output"),
    ("file = open('big', 'w')\nwhile True: file.write('x' * 9999)", "disk"),
]
ORDINARY = ["print(1)", "1 / 0", "import os; os._exit(3)", "file = open('left open', 'w')"]
TESTS = {"test_a.py": "def test_a(tmp_path): assert not tmp_path.exists()"}
ROOM = {"memory, MB": 20, "worker's memory, MB": 20}


def one_run(box: Sandbox, number: int, runs: int) -> str:
    """Trouble replaces the worker, so it ends half-way: one worker then has time to grow."""
    if number % 10 == 0 and number < runs // 2:
        code, limit = TROUBLE[number // 10 % len(TROUBLE)]
        ran = box.run_code(code, timeout=0.1 if limit == "time" else 10)
        assert ran.limit == limit, ran
        return limit
    if number % 50 == 1:
        assert box.run_tests(TESTS).failed
        return "pytest"
    assert box.run_code(ORDINARY[number % len(ORDINARY)]).exit_code is not None
    return "ordinary"


def holdings(box: Sandbox, temporary: Path) -> dict[str, int]:
    box.run_tests(TESTS)
    gc.collect()
    time.sleep(0.2)  # for a killed worker's listener to end
    me, worker = psutil.Process(), box.warm_up().python
    found = {"processes": len(me.children(recursive=True)), "threads": me.num_threads()}
    found["temporary folders"] = len(list(temporary.iterdir()))
    for whose, process in [("", me), ("worker's ", worker)]:
        handles = getattr(process, "num_handles" if sys.platform == "win32" else "num_fds")
        found[f"{whose}handles"] = handles()
        found[f"{whose}memory, MB"] = process.memory_info().rss >> 20
    return found


def main(runs: int) -> int:
    with tempfile.TemporaryDirectory() as folder, Sandbox(Limits(output=1, disk=1)) as box:
        tempfile.tempdir = folder
        before = holdings(box, Path(folder))
        kinds = Counter(one_run(box, number, runs) for number in range(runs))
        after = holdings(box, Path(folder))
    print(f"{runs} runs:", ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()))
    for name in before:
        print(f"{name:<22}{before[name]:>5} before {after[name]:>5} after")
    return int(any(after[name] > before[name] + ROOM.get(name, 0) for name in before))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 2000))
