import itertools
import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import CALC, DRIVERS, FIXED, Patcher, Script, calls, records

from agentkit import Budget, InputError, PlainProcess, load_task, resume, run
from agentkit.core import Reply


class Kill(BaseException):
    """Nothing catches this, so nothing is tidied up."""


def at_record(number, error=Kill):
    count = itertools.count(1)

    def watch(record):
        if next(count) == number:
            raise error

    return watch


def essence(result):
    finished = [r["key"] for r in result.trace if r["type"] in ("result", "note")]
    spent = replace(result.spent, seconds=0, tokens=0)
    return result.stop, result.patch, spent, finished


def stubborn(request):
    """Pure, like the practice model, but never right: its run has roll-backs and replans."""
    return Patcher(f"def add(a, b):\n    return a + b * {request.seed % 7 + 2}\n")(request)


@pytest.mark.slow
@pytest.mark.parametrize("torn", [False, True])
@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("name", ["csv", "stubborn"])
def test_killed_at_every_record_resumes_to_the_same_result(
    project, box, tmp_path, name, driver, torn
):
    task, model = (load_task("csv"), "practice") if name == "csv" else (project(CALC), stubborn)
    whole = run(task, model, driver=driver, box=box)
    for number in range(1 + torn, len(whole.trace) + torn):
        out = tmp_path / str(number)
        with pytest.raises(Kill):
            run(task, model, driver=driver, box=box, out=out, watch=at_record(number))
        kept = (out / "trace.jsonl").read_bytes()
        if torn:  # the step took effect, and its record is half there
            (out / "trace.jsonl").write_bytes(kept[:-20])
            kept = kept[: kept.rindex(b"\n", 0, -1) + 1]
        assert essence(resume(out, model, box=box)) == essence(whole), number
        after = (out / "trace.jsonl").read_bytes()
        assert after.startswith(kept) and all(json.loads(line) for line in after.splitlines())


@pytest.mark.parametrize("driver", DRIVERS)
def test_ctrl_c_at_every_record_leaves_a_resumable_run(box, tmp_path, driver):
    task = load_task("discount")
    whole = run(task, driver=driver, box=box)
    for number in range(2, len(whole.trace)):
        out = tmp_path / str(number)
        stopped = run(
            task, driver=driver, box=box, out=out, watch=at_record(number, KeyboardInterrupt)
        )
        assert stopped.stop.reason == "blocked" and "Ctrl-C" in stopped.handoff
        assert essence(resume(out, box=box)) == essence(whole), number


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_real_process_is_stopped_and_resumed(sandbox, tmp_path, how):
    if how == "interrupt" and sys.platform == "win32":
        pytest.skip("Ctrl-C cannot be sent to one process on Windows")
    command = [sys.executable, "-m", "agentkit", "run", "csv", "--out", tmp_path / "out"]
    listen = (
        None if sys.platform == "win32" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=listen) as process:
        next(line for line in process.stdout if b"wrote" in line)
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
        process.communicate()
    assert (tmp_path / "out/handoff.md").exists() == (how == "interrupt")
    result = resume(tmp_path / "out", box=sandbox)
    assert (result.stop.reason, result.spent.patches) == ("completed", 4)


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_spent_budget_carries_over(box, tmp_path, driver):
    out, task = tmp_path / "out", load_task("csv")
    assert (
        run(task, driver=driver, box=box, out=out, budget=Budget(patches=1)).stop.reason
        == "budget_exhausted"
    )
    again = resume(out, box=box)
    assert (again.stop.reason, again.spent.patches) == ("budget_exhausted", 1)
    assert essence(resume(out, box=box, budget=Budget())) == essence(
        run(task, driver=driver, box=box)
    )
    assert essence(resume(out, box=box)) == essence(run(task, driver=driver, box=box))


def test_resume_looks_at_the_workspace_again(box, tmp_path):
    out = tmp_path / "out"
    run(load_task("csv"), box=box, out=out, budget=Budget(patches=2))
    with (out / "workspace/csv_parser.py").open("a", encoding="utf-8") as file:
        file.write(
            "\ndef sort_rows(rows, column):\n    return sorted(rows, key=lambda r: float(r[column] or 0))\n"
        )
    result = resume(out, box=box)
    assert (result.stop.reason, result.spent.patches, result.spent.model_calls) == (
        "completed",
        2,
        3,
    )


def test_a_pass_goes_stale_when_a_person_edits(project, box, tmp_path):
    run(project(CALC), Patcher(FIXED), box=box, out=tmp_path / "out")
    (tmp_path / "out/workspace/calc.py").write_bytes(b"def add(a, b):\n    return 0\n")
    assert resume(tmp_path / "out", Script(Reply("Done.")), box=box).stop.reason == "no_progress"


def test_an_agent_that_has_changed_starts_afresh_from_the_workspace(box, tmp_path):
    from agentkit import Parts

    run(load_task("csv"), box=box, out=tmp_path / "out", budget=Budget(patches=1))
    parts = Parts(planning_prompt=lambda goal, *_: f"Numbered steps for csv_parser.py: {goal}")
    result = resume(tmp_path / "out", box=box, budget=Budget(), parts=parts)
    assert result.stop.reason == "completed" and records(result, "resume")[-1]["afresh"]
    assert [r["why"] for r in records(result, "result", "ask")].count("write parse_header") == 1


def test_code_with_real_effects_is_not_run_again_blindly(project, tmp_path):
    tally = tmp_path / "tally"
    model = Script(
        calls(("run_code", {"code": f"open({str(tally)!r}, 'a').write('x')"})), Reply("Hm.")
    )

    def kill_after_code(record):
        if (record["type"], record.get("action")) == ("result", "run_code"):
            raise Kill

    with PlainProcess() as box:
        with pytest.raises(Kill):
            run(
                project(CALC),
                model,
                driver="tools",
                box=box,
                out=tmp_path / "out",
                watch=kill_after_code,
            )
        trace = tmp_path / "out/trace.jsonl"
        trace.write_bytes(trace.read_bytes()[:-5])
        with pytest.raises(InputError, match="--not-a-sandbox"):
            resume(tmp_path / "out", model)
        resume(tmp_path / "out", model, box=box)
    assert tally.read_bytes() == b"x" and "unknown result" in repr(model.requests[-1])


def test_a_run_in_progress_cannot_be_resumed(box, tmp_path):
    refusals = []

    def meddle(record):
        with pytest.raises(InputError, match="still going") as refusal:
            resume(tmp_path / "out")
        refusals.append(refusal)

    run(load_task("discount"), box=box, out=tmp_path / "out", watch=meddle)
    assert refusals


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (b'"version": 2', b'"version": 3', "newer"),
        (b'{"type": "intent"', b"{oops", "Line 2"),
        (b"agentkit-trace", b"x", "not an agentkit"),
    ],
)
def test_a_trace_that_cannot_be_read_is_left_alone(box, tmp_path, old, new, named):
    run(load_task("discount"), box=box, out=tmp_path / "out")
    trace = tmp_path / "out/trace.jsonl"
    trace.write_bytes(damaged := trace.read_bytes().replace(old, new, 1))
    with pytest.raises(InputError, match=named):
        resume(tmp_path / "out")
    assert trace.read_bytes() == damaged


@pytest.mark.parametrize("files_copied", [0, 1, 3])
def test_a_run_killed_while_copying_can_be_started_again(box, tmp_path, monkeypatch, files_copied):
    out, write, count = tmp_path / "out", Path.write_bytes, itertools.count()

    def failing(path, data):
        if next(count) == files_copied:
            raise Kill
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(Kill):
        patch.setattr(Path, "write_bytes", failing)
        run(load_task("csv"), box=box, out=out)
    with pytest.raises(InputError, match="Run it again"):
        resume(out)
    result = run(load_task("discount"), box=box, out=out)
    assert (result.stop.reason, list(result.files)) == ("completed", ["pricing.py"])
    assert not (out / "workspace/products.csv").exists()


def test_a_folder_of_somebodys_own_is_never_taken_for_a_killed_run(box, tmp_path):
    (tmp_path / "workspace").mkdir()
    with pytest.raises(InputError, match="in use"):
        run(load_task("discount"), box=box, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["workspace"]
