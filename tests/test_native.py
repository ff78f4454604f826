"""The project's own Python, walled in by bubblewrap."""

import os
import sys
import time

import psutil
import pytest
from helpers import CALC, FIXED, Patcher, command

from agentkit import Budget, InputError, Limits, resume, run
from agentkit.sandbox import NativeSandbox

THREADS = """import subprocess, sys, threading, psutil
from calc import add
def test_it():
    threading.Thread().start()
    subprocess.run([sys.executable, "-V"], check=True)
    assert add(1, 1) == 2
"""


@pytest.fixture
def native():
    with NativeSandbox(limits=Limits(memory=200, disk=4)) as box:
        try:
            box.warm_up()
        except InputError as error:  # as in a container that forbids namespaces
            pytest.skip(str(error))
        yield box


def test_it_passes_the_doctors_probes(native):
    status, said = command("doctor", "--native-sandbox")
    assert status == 0 and said.count("stopped:") == 5 and said.count("limit hit") == 4


def test_it_is_the_cure_for_a_blocked_run(project, box, native, tmp_path):
    task, out = project(CALC | {"test_more.py": THREADS}), tmp_path / "out"
    assert run(task, Patcher(FIXED), box=box, out=out).stop.reason == "blocked"
    result = resume(out, Patcher(FIXED), box=native)
    assert result.stop.reason == "completed" and "test_more.py::test_it" in result.evidence.passed


def test_a_resume_does_not_change_boxes_unasked(project, native, tmp_path):
    out = tmp_path / "out"
    run(project(CALC), Patcher(FIXED), box=native, out=out, budget=Budget(model_calls=1))
    with pytest.raises(InputError, match="--native-sandbox again"):
        resume(out, Patcher(FIXED))


def test_it_shows_an_environment_and_not_the_project_around_it(native, tmp_path):
    (tmp_path / ".env").write_text("secret", encoding="utf-8")
    python = tmp_path / ".venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.symlink_to(os.path.realpath(sys.executable))
    with NativeSandbox(str(python)) as box:
        seen = box.run_code(f"import os\nprint(os.listdir({str(tmp_path)!r}))")
        planted = box.run_code(f"open({str(python.with_name('planted'))!r}, 'w')")
    assert seen.stdout == "['.venv']\n" and "Read-only" in planted.stderr


def test_a_run_leaves_nothing_for_the_next(native):
    assert native.run_code("open('/tmp/left', 'w').close()").exit_code == 0
    assert native.run_code("import os\nprint(os.listdir('/tmp'))").stdout.count("left") == 0


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("import time; held = b'x' * 400_000_000; time.sleep(5)", "memory"),
        ("import time; open('/dev/shm/big', 'wb').write(b'x' * 9_000_000); time.sleep(5)", "disk"),
        ("while True: pass", "time"),
    ],
)
def test_the_limits_cover_what_the_code_starts(native, code, limit):
    starter = f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {code!r}])"
    assert native.run_code(starter, timeout=1 if limit == "time" else 10).limit == limit


def test_what_it_started_ends_with_it(native, tmp_path):
    sleeper = [sys.executable, "-c", "import time; time.sleep(30)", tmp_path.name]
    ran = native.run_code(f"import subprocess\nsubprocess.Popen({sleeper}, start_new_session=True)")
    assert ran.exit_code == 0
    for _ in range(100):
        alive = [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == sleeper]
        if not alive:
            break
        time.sleep(0.05)
    assert not alive


def test_without_bubblewrap_it_refuses_and_runs_nothing(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    flags = ["--goal", "g", "--edit", "calc.py", "--native-sandbox", "--out", tmp_path / "out"]
    status, said = command("run", project(CALC).folder, *flags)
    assert status == 2 and "cannot isolate" in said and "bubblewrap" in said
