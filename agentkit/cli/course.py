"""`agentkit start`, `check` and `reset`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from agentkit.course.answers import DEFAULT_FOLDER, enclosing_course, find_course, saved_answers
from agentkit.course.checker import check_answer
from agentkit.course.exercise import exercises, find_exercise, sheets
from agentkit.course.folder import prepare, reset_exercise, write_json
from agentkit.sandbox import best_box
from agentkit.views.terminal import plain


def start(args: argparse.Namespace) -> int:
    course = args.folder or enclosing_course() or DEFAULT_FOLDER
    for name in prepare(course):
        print(f"Kept your edited {name}. For the newer one, rename yours and start again.")
    with best_box() as box:
        print(f"Your copy of the course is in {course}. Code runs in: {box.label}", flush=True)
    return 0 if args.no_launch else launch(course)


def launch(course: Path) -> int:
    answers = saved_answers(course)
    begun = [s.lesson for s in sheets().values() if any(e.id in answers for e in s.exercises)]
    page = f"exercises/{begun[-1]}" if begun else f"notebooks/{next(iter(sheets()))}"
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={course.resolve()}"]
    command += [
        f"--LabApp.default_url=/lab/tree/{page}.ipynb",
        "--ServerApp.use_redirect_file=False",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    print("Starting JupyterLab. To end it, press Ctrl-C here twice.", flush=True)
    with tempfile.TemporaryDirectory(prefix="agentkit-") as data:
        # First on Jupyter's path, so that no other "python3" kernel is chosen in place of ours.
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel = {"argv": argv, "display_name": "Python 3 (agentkit)", "language": "python"}
        write_json(Path(data, "kernels", "python3", "kernel.json"), kernel)
        no_pop_up = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}
        write_json(Path(data, "labconfig", "default_setting_overrides.json"), no_pop_up)
        env = dict(os.environ)
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            env[name] = os.pathsep.join(filter(None, [data, env.get(name)]))
        lab = subprocess.Popen(command, env=env)
        while True:
            try:
                return int(lab.wait() != 0)
            except KeyboardInterrupt:  # JupyterLab hears it too, and asks before it ends
                continue


def check(args: argparse.Namespace) -> int:
    answers = saved_answers(find_course(args.folder))
    with best_box() as box:
        found = [check_answer(e, answers.get(e.id, ""), box) for e in exercises().values()]
    passed = sum(feedback.status == "passed" for feedback in found)
    if args.json:
        print(json.dumps({"exercises": [asdict(feedback) for feedback in found]}))
    else:
        for exercise, feedback in zip(exercises().values(), found, strict=True):
            status = feedback.status.replace("_", " ")
            print(
                plain(f"{exercise.lesson:<22}{exercise.id:<18}{status:<15}{feedback.why}".rstrip())
            )
        print(f"{passed} of {len(found)} passed.")
    return 0 if passed == len(found) else 1


def reset(args: argparse.Namespace) -> int:
    backup = reset_exercise(find_course(args.folder), find_exercise(args.id))
    print(f"{args.id} is back to its starter. Your work is kept in {backup}.")
    print("If the notebook is open, choose File > Reload Notebook from Disk.")
    return 0
