"""Performs one job: a script, or pytest. It runs in the guest, and as a plain process under a
project's own interpreter, so it imports nothing from agentkit and keeps to Python 3.9."""

from __future__ import annotations

import json
import linecache
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable
from typing import Any

OUT_OF_MEMORY = -9999  # no real exit code; the host reads it as the memory limit


def perform(job: dict[str, Any], send: Callable[[str], str]) -> int:
    sys.dont_write_bytecode = True  # a stale .pyc can pass for an edited file
    sys.path[:0] = [os.path.abspath(name) for name in (".", "src") if os.path.isdir(name)]
    if job["packages"]:
        sys.path += job["packages"]
        if sys.platform == "wasi":  # the only plugins there are the project's
            del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    try:
        if "pytest" in job:
            import agentkit_report
            import pytest

            return int(pytest.main(job["pytest"], plugins=[agentkit_report.Reporter(send)]))
        run_script(job["code"], send)
        return 0
    except SystemExit as exit:
        if exit.code is None or isinstance(exit.code, int):
            return (exit.code or 0) % 256
        print(exit.code, file=sys.stderr)
        return 1
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next  # our own frames would only distract
        traceback.print_exception(type(error), error, frames)
        return OUT_OF_MEMORY if isinstance(error, MemoryError) else 1
    finally:
        for stream in (sys.stdout, sys.stderr):
            if not stream.closed:
                stream.flush()


def run_script(code: str, send: Callable[[str], str]) -> None:
    linecache.cache["main.py"] = (len(code), None, code.splitlines(True), "main.py")
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__="main.py", __send__=send)
    sys.argv = ["main.py"]
    exec(compile(code, "main.py", "exec", dont_inherit=True), vars(main))


def serve_once() -> None:
    """As a plain process: speak the worker's protocol on the pipes, and print to files."""
    requests = open(os.dup(0), encoding="utf-8")  # noqa: SIM115
    answers = open(os.dup(1), "w", encoding="utf-8")  # noqa: SIM115

    def tell(**message: object) -> None:
        print(json.dumps(message), file=answers, flush=True)

    def send(line: str) -> str:
        tell(send=line)
        return str(json.loads(requests.readline()))

    tell(ready=os.getpid())
    order = json.loads(requests.readline())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, name in [(1, "stdout"), (2, "stderr")]:
        os.dup2(os.open(order[name], os.O_WRONLY | getattr(os, "O_BINARY", 0)), number)
    os.chdir(os.path.join(order["root"], "project"))
    scratch = os.path.join(order["root"], "scratch")
    os.environ.update(TMPDIR=scratch, TEMP=scratch, TMP=scratch)
    # If the host is killed, nobody else will end an endless loop.
    last_resort = threading.Timer(order["lifetime"], os._exit, [1])
    last_resort.daemon = True
    last_resort.start()
    tell(exit=perform(order["job"], send))


if __name__ == "__main__":
    serve_once()
