"""Files that an earlier release wrote. Add a sample for each new version, and change none."""

import json
import shutil

import pytest
from helpers import ROOT, records

from agentkit import Budget, load_model, load_task, resume, run
from agentkit.course.capstone.export import exported
from agentkit.course.classroom.submission import read_submission
from agentkit.course.exercises.checker import check_answer
from agentkit.course.exercises.exercise import exercises
from agentkit.course.quiz.questions import Response, questions
from agentkit.course.saved import folder
from agentkit.course.saved.answers import saved_answers, saved_responses
from agentkit.course.study.outcomes import load_study
from agentkit.models import ask
from agentkit.serialise import encode
from agentkit.traces import read_trace

STORED = ROOT / "tests" / "stored"


def test_a_version_1_run_resumes(box, tmp_path):
    shutil.copytree(STORED / "run-v1", tmp_path / "out")
    for copy in ("workspace", ".original"):
        shutil.copytree(load_task("discount").folder, tmp_path / "out" / copy)
    result = resume(tmp_path / "out", box=box, budget=Budget())
    assert (result.stop.reason, result.spent.patches) == ("completed", 1)
    assert result.trace[0]["budget"]["model_calls"] == 1 < result.spent.model_calls


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_history_is_replayed_whole(box, tmp_path, version):
    out = shutil.copytree(STORED / f"tools-run-v{version}", tmp_path / "out")
    for copy in ("workspace", ".original"):
        shutil.copytree(load_task("discount").folder, out / copy)
    result = resume(out, box=box, budget=Budget())
    straight = run(load_task("discount"), driver="tools", box=box)
    assert result.stop.reason == "completed" and not records(result, "resume")[0]["afresh"]
    sent = [[r["args"] for r in records(one, "intent", "ask")] for one in (result, straight)]
    assert sent[0] == sent[1] and len(sent[0]) > 3
    assert (b'"kept"' in (out / "trace.jsonl").read_bytes()) == (version == 2)
    shown = [len(step.sent) for step in read_trace(out).steps if step.sent]
    assert shown == [len(args["messages"]) for args in sent[0]]


def test_a_version_1_course_folder_keeps_its_answers(box, tmp_path):
    course = shutil.copytree(STORED / "course-v1", tmp_path / "course")
    assert "notebooks/01_loop.ipynb" in folder.issued_to(course)
    folder.prepare(course)
    answer = saved_answers(course)["authorise_edit"]
    assert check_answer(exercises()["authorise_edit"], answer, box).status == "passed"


def test_a_version_1_recording_replays():
    model = load_model(f"recorded:{STORED / 'recording-v1.jsonl'}")
    prompt = (
        "Write a Python function parse_rows(path) that reads a UTF-8 CSV file with a header row "
        "and returns a list of dicts. Use only the standard library."
    )
    assert "csv.DictReader" in ask(model, prompt).text


def test_version_1_quiz_responses_open():
    assert saved_responses(STORED / "course-v1") == {
        "three-identical-errors": Response((), "Say why first.", (1, 4)),
        "whose-memory": Response((2, 0)),
    }
    assert "learned from it" in questions()["whose-memory"].options[2].text


def test_a_version_1_exported_agent_runs(box):
    parts = exported(STORED / "agent-v1")
    assert list(parts) == ["clip", "agent"]
    result = run(load_task("discount"), parts=parts, box=box)
    assert (result.stop.reason, result.handoff) == ("no_progress", "11 passed")


def test_a_version_1_submission_opens_whole():
    submission, notes = read_submission((STORED / "submission-v1.json").read_bytes())
    assert (submission.name, list(submission.answers), notes) == ("Zoë", ["authorise_edit"], [])
    assert submission.quiz == saved_responses(STORED / "course-v1")


def test_version_1_outcomes_open_whole():
    path = STORED / "study-v1.outcomes.json"
    opened, written = encode(load_study(path)), json.loads(path.read_bytes())
    assert (opened["model"], opened["date"]) == (written["model"], written["date"])
    assert opened["outcomes"] == written["outcomes"] and len(written["outcomes"]) == 5
