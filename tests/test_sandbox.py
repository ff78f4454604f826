import os
import re
import subprocess
import sys
import time

import psutil
import pytest
from helpers import ROOT
from internals import probe, steady, wasm

from agentkit import InputError, Limits, PlainProcess, Sandbox, load_task, run
from agentkit.sandbox import SandboxUnavailable, best_box


@pytest.fixture(scope="module", params=[Sandbox, PlainProcess])
def either(request):
    with request.param(limits=Limits(memory=200, output=1, disk=8)) as box:
        yield box


def test_every_protection_holds():
    assert [finding for finding in probe(Sandbox) if not finding.ok] == []


def test_an_address_that_pytest_shortened_does_not_reach_the_model(either):
    tests = "".join(
        f"def test_{n}():\n    assert [f'name: {{test_0}}{'!' * n}'] == ['name: A']\n"
        for n in range(7)
    )
    failures = either.run_tests({"test_it.py": tests}).failures
    assert len(failures) == 7 and all("...0x...>" in f.message for f in failures[:4])
    assert [f.message for f in failures if re.search("[0-9a-f]{5}", f.message)] == []


def test_an_address_reads_the_same_wherever_it_was_cut():
    for address in (" at 0x9f06a8>", " at 0x22709a8>", " at 0x000001D2C4A7F6A0>"):
        assert {steady(f"<fun...{address[cut:]}") for cut in range(len(address) - 5)} == {
            "<fun...0x...>"
        }
    for value in ("'<table>...ead>'", "[1, 2, ...123456]", "<Point(x=...y=123456)>"):
        assert steady(value) == value


def test_what_the_code_prints_or_raises_is_left_alone(either):
    said = ["fault at 0x10", "fault at 0x7f3a10b4, retrying", "3 rows in 1.5s"]
    printed = [*said, "=== rows ===", "<Row object at 0x7f3a10b4>", "<Row...7f3a10b4>"]
    tests = "".join(
        f"def test_{n}():\n    print(*{printed}, sep='\\n')\n    raise ValueError({text!r})\n"
        for n, text in enumerate(said)
    )
    evidence = either.run_tests({"test_it.py": tests + "def test_last(): assert object() == 1"})
    assert [f.message for f in evidence.failures[:3]] == [f"ValueError: {text}" for text in said]
    assert evidence.output.count("\n".join(printed)) == 3
    assert "<object object at 0x...> == 1" in evidence.output and evidence.output.endswith(
        "4 failed\n"
    )


def test_the_probes_can_fail():
    failed = {finding.name for finding in probe(PlainProcess) if not finding.ok}
    assert failed == {"read files", "write files", "network", "processes"}


@pytest.mark.parametrize(
    ("code", "stdout", "in_stderr", "exit_code"),
    [
        ("print('é ✓')", "é ✓\n", "", 0),
        ("1 / 0", "", "ZeroDivisionError", 1),
        ("def (", "", "SyntaxError", 1),
        ("raise SystemExit(3)", "", "", 3),
        ("raise SystemExit('why')", "", "why", 1),
        ("import os; os._exit(0)", "", "", 0),
        ("import os; os.write(1, b'caf\\xe9')", "caf\ufffd", "", 0),
        ("def f(): f()\nf()", "", "RecursionError", 1),
        ("input()", "", "EOFError", 1),
    ],
)
def test_endings(either, code, stdout, in_stderr, exit_code):
    ran = either.run_code(code)
    assert (ran.stdout, ran.exit_code, ran.limit) == (stdout, exit_code, "")
    assert in_stderr in ran.stderr


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("while True: pass", "time"),
        ("import time; time.sleep(60)", "time"),
        ("while True: print('x' * 999)", "output"),
        ("x = []\nwhile True: x.append(b'x' * 10**7)", "memory"),
        ("f = open('a', 'wb')\nwhile True: f.write(b'x' * 10**5)", "disk"),
        ("f = open('a', 'wb'); f.seek(10**8); f.write(b'x'); f.close()", "disk"),
    ],
)
def test_a_limit_is_an_observation_and_the_box_lives_on(either, code, limit):
    ran = either.run_code(f"print('began')\n{code}", timeout=1 if limit == "time" else 30)
    assert (ran.limit, ran.exit_code) == (limit, None)
    assert ran.stdout.startswith("began") and len(ran.stdout) < 70_000
    assert either.run_code("print(1)").stdout == "1\n"


def test_a_flood_of_output_is_not_taken_for_a_full_disk(monkeypatch):
    with Sandbox(Limits(output=1, disk=1)) as box:
        worker = box.warm_up()
        count = worker.bytes_written  # as on a busy machine, the code goes on while we measure
        monkeypatch.setattr(worker, "bytes_written", lambda: time.sleep(0.2) or count())
        code = "import time\ntime.sleep(0.1)\nwhile True: print('x' * 9999)"
        assert box.run_code(code, timeout=30).limit == "output"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's count of bytes written")
def test_a_file_with_no_name_counts_as_disk(either):
    code = (
        "import tempfile\nf = tempfile.TemporaryFile()\nfor _ in range(400): f.write(b'x' * 10**5)"
    )
    assert either.run_code(code).limit == "disk"


def test_a_crash_is_an_observation(sandbox):
    assert sandbox.run_code("import os; os.abort()").limit == "crash"
    assert sandbox.run_code("print(1)").stdout == "1\n"


def test_nothing_carries_over(sandbox):
    sandbox.run_code("import json; json.mark = 1; open('left', 'w').close()")
    assert (
        sandbox.run_code("import json, os; print(hasattr(json, 'mark'), os.listdir())").stdout
        == "False []\n"
    )
    draws = {sandbox.run_code("import random; print(random.random())").stdout for _ in range(2)}
    assert len(draws) == 2


def test_a_link_or_dots_do_not_lead_out(sandbox, tmp_path):
    private = tmp_path / "private"
    private.write_text("mine", encoding="utf-8")
    code = f"import os\nos.symlink('../' * 20 + {private.as_posix()!r}, 'link')\nprint(open('link').read())"
    assert sandbox.run_code(code).exit_code == 1
    assert sandbox.run_code("open('../../stdout')").exit_code == 1
    assert private.read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize("name", ["../a.py", "/a.py", "C:/a.py", "a/../../b", ""])
def test_files_must_stay_inside(sandbox, name):
    with pytest.raises(InputError, match="not inside"):
        sandbox.run_code("", files={name: ""})


def test_evidence_names_each_test(either):
    tests = (
        "import pytest\ndef test_a(tmp_path): pass\ndef test_b(): assert object() == 1\n"
        "@pytest.mark.skip\ndef test_c(): pass\ndef test_other(): pass"
    )
    evidence = either.run_tests({"test_x.py": tests}, ["-k", "not other"])
    ids = [f"test_x.py::test_{name}" for name in "abc"]
    assert [*evidence.passed, *evidence.failed, *evidence.skipped] == ids == list(evidence.selected)
    assert len(evidence.collected) == 4 and list(evidence.executed) == ids[:2]
    assert evidence == either.run_tests({"test_x.py": tests}, ["-k", "not other"])


def test_a_hang_is_pinned_on_its_test(sandbox):
    evidence = sandbox.run_tests(
        {"test_x.py": "def test_a(): pass\ndef test_b():\n while 1: pass"}, timeout=2
    )
    assert (evidence.passed, evidence.failed) == (("test_x.py::test_a",), ("test_x.py::test_b",))


def test_a_projects_module_wins_over_a_preloaded_one(sandbox):
    assert (
        sandbox.run_code(
            "import statistics; print(statistics.x)", files={"statistics.py": "x = 1"}
        ).stdout
        == "1\n"
    )


def gone(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_a_plain_process_leaves_no_child():
    code = "import subprocess, sys\nprint(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']).pid)"
    with PlainProcess() as box:
        assert gone(int(box.run_code(code).stdout))


def test_pytest_is_rehearsed_without_the_hosts_plugins(sandbox):
    code = "import sys; print({'anyio', 'nbval', 'xdist', 'test_rehearsal'} & set(sys.modules))"
    assert sandbox.run_code(code).stdout == "set()\n"
    assert sandbox.run_code("from agentkit_guest import REHEARSED\nassert REHEARSED").exit_code == 0


def test_a_killed_host_leaves_no_worker_and_no_folder(sandbox, tmp_path):
    script = (
        "import os, sys, tempfile, threading\ntempfile.tempdir = sys.argv[1]\n"
        "from agentkit import Sandbox\nbox = Sandbox()\n"
        "print(box.warm_up().python.pid, flush=True)\n"
        "threading.Timer(0.5, os._exit, [0]).start()\nbox.run_code('while True: pass', 60)"
    )
    assert gone(int(subprocess.check_output([sys.executable, "-c", script, tmp_path])))
    assert not list(tmp_path.iterdir())


def test_nothing_piles_up(sandbox):
    """The benchmark makes 2,000 runs. These are enough to meet each kind of trouble."""
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks/leaks.py", "104"], capture_output=True
    )
    assert done.returncode == 0 and b" disk" in done.stdout, done


@pytest.fixture
def quick_build(sandbox, tmp_path, monkeypatch):
    """An empty cache, and a build that copies the real guest. Returns the list of builds."""
    real, builds = wasm.guest_path().read_bytes(), []

    def copy(folder, say):
        builds.append(folder)
        time.sleep(0.2)
        (folder / "guest.bin").write_bytes(real)
        return folder / "guest.bin"

    monkeypatch.setenv("AGENTKIT_CACHE", str(tmp_path))
    monkeypatch.setattr(wasm, "build", copy)
    return builds


def test_two_builders_build_once(quick_build):
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as pool:
        paths = set(pool.map(lambda _: wasm.ensure_guest(), range(3)))
    assert len(quick_build) == len(paths) == 1


def test_an_interrupted_build_and_a_damaged_cache_are_mended(quick_build, tmp_path):
    (tmp_path / "building-killed").mkdir()
    wasm.guest_path().write_bytes(b"half a guest")
    with Sandbox() as box:
        assert box.run_code("print(1)").stdout == "1\n"
    assert len(quick_build) == 1 and not list(tmp_path.glob("building-*"))


def test_a_guest_that_is_damaged_in_the_middle_is_built_again(quick_build):
    with wasm.ensure_guest().open("r+b") as guest:
        guest.seek(20_000_000)
        guest.write(b"damage")
    with Sandbox() as box:
        assert box.run_code("print(1)").stdout == "1\n" and len(quick_build) == 2


def test_without_a_sandbox_only_code_that_no_live_model_wrote_runs(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AGENTKIT_CACHE", os.path.join(tmp_path, "file", "cache"))
    with best_box() as box:
        assert not box.isolated and "NOT A SANDBOX" in capsys.readouterr().err
    assert run(load_task("discount")).stop.reason == "completed"
    with pytest.raises(SandboxUnavailable, match="--not-a-sandbox"):
        run(load_task("discount"), lambda request: pytest.fail("the model was asked"))
