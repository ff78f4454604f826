"""What the sandbox and the plain process share: a throw-away folder, a watch, and pytest."""

import contextlib
import json
import re
import shlex
import shutil
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from agentkit import execution
from agentkit.core import Event, Evidence, Execution, InputError, Killed, Output, PytestRun
from agentkit.files import is_inside, revision_of
from agentkit.sandbox.guest.agentkit_job import OUT_OF_MEMORY
from agentkit.sandbox.limits import Limits, disk_used, megabytes, read_ends

if TYPE_CHECKING:
    from agentkit.sandbox.process import Child

Files = Mapping[str, str | bytes]
Serve = Callable[[str], str]

# These follow a project's own options, so they win. The guest has no /dev/null and no dup().
PYTEST_OPTIONS = """
    --verbosity=-1 --tb=short --color=no --capture=sys --maxfail=0 --continue-on-collection-errors
    --rootdir=. --confcutdir=. -p no:faulthandler
    --log-file=../scratch/log --basetemp=../scratch/tmp
""".split()  # noqa: SIM905


class Box(ABC):
    """Somewhere to run code. Whatever the code does, the result is a value."""

    label: str
    isolated: bool

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._child: Child | None = None
        self._busy = threading.Lock()

    @abstractmethod
    def _spawn(self) -> "Child": ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the worker. The next run starts another."""
        child, self._child = self._child, None
        if child:
            child.kill()

    def warm_up(self) -> "Child":
        if self._child is None or self._child.process.poll() is not None:
            self.close()
            self._child = self._spawn()
        return self._child

    def run_code(self, code: str, timeout: float = 10, files: Files | None = None) -> Execution:
        """Run a script in a folder that holds `files`."""
        return execution.run_with_timeout(lambda c, t: self.launch(c, t, files), code, timeout)

    def run_tests(self, files: Files, args: Sequence[str] = (), timeout: float = 30) -> Evidence:
        """Run pytest, with `args`, in a folder that holds `files`."""
        return execution.read_report(self.run_pytest(files, args, timeout))

    def launch(
        self, code: str, timeout: float, files: Files | None = None, serve: Serve | None = None
    ) -> Output:
        """The bare runner under `run_code`. It returns bytes, and raises Killed at a limit.

        `serve` answers the script's calls to `__send__(line)`; its time is not the script's.
        """
        return self._perform({"code": code}, files or {}, timeout, serve)

    def run_pytest(self, files: Files, args: Sequence[str] = (), timeout: float = 30) -> PytestRun:
        """The raw run and report that `run_tests` reads its evidence from."""
        events: list[Event] = []

        def record(line: str) -> str:
            with contextlib.suppress(ValueError, TypeError):  # the code under test can send too
                events.extend(Event(*(steady(str(x)) for x in e)) for e in json.loads(line))
            return ""

        job = {"pytest": [*PYTEST_OPTIONS, *args]}
        ran = execution.run_with_timeout(
            lambda _, t: self._perform(job, files, t, record), "", timeout
        )
        # A file's loading is worth reporting only if it never ended.
        loaded = {event.test for event in events if event.kind == "loaded"}
        report = [e for e in events if e.kind not in ("started", "loaded") or e.test not in loaded]
        ran = replace(ran, stdout=steady(ran.stdout), stderr=steady(ran.stderr))
        revision = revision_of({path: as_bytes(content) for path, content in files.items()})
        return PytestRun(shlex.join(["pytest", *args]), revision, ran, tuple(report))

    def _perform(self, job: object, files: Files, timeout: float, serve: Serve | None) -> Output:
        with self._busy:
            folder = Path(tempfile.mkdtemp(prefix="agentkit-")).resolve()
            # The streams lie outside the mount, where the guest cannot swap them for links.
            root, streams = folder / "root", [folder / "stdout", folder / "stderr"]
            ending: dict[str, Any] = {}
            try:
                lay_out(root, files)
                for stream in streams:
                    stream.touch()
                order = {"job": job, "root": str(root), "memory": megabytes(self.limits.memory)}
                order |= {"stdout": str(streams[0]), "stderr": str(streams[1])}
                order["lifetime"] = min(timeout + (3600 if serve else 60), 1e6)
                ending = self._watch(order, root, streams, timeout, serve)
            finally:
                if "exit" not in ending or not self.isolated:
                    self.close()
                stdout, stderr = (read_ends(s) if s.exists() else b"" for s in streams)
                with contextlib.suppress(RecursionError):
                    shutil.rmtree(folder, ignore_errors=True)
        if ending.get("exit") == OUT_OF_MEMORY:
            ending = {"limit": "memory"}
        if "exit" in ending:
            return Output(stdout, stderr, ending["exit"])
        stderr += ending.get("crash", "").encode()
        raise Killed(ending.get("limit", "crash"), Output(stdout, stderr, None))

    def _watch(
        self, order: object, root: Path, streams: list[Path], timeout: float, serve: Serve | None
    ) -> dict[str, Any]:
        """Start the job and wait for its end, or for the first limit that it passes."""
        child, limits = self.warm_up(), self.limits
        laid, written, sent = disk_used(root), child.bytes_written(), 0

        def exceeded() -> str:
            printed = sum(stream.stat().st_size for stream in streams)
            if printed > megabytes(limits.output) or sent > megabytes(256):
                return "output"
            unnamed = child.bytes_written() - written - printed - sent
            if max(disk_used(root) - laid, unnamed) > megabytes(limits.disk):
                return "disk"
            if not self.isolated and child.memory() > megabytes(limits.memory):
                return "memory"  # the guest's is capped by wasmtime itself
            return ""

        child.send(order)
        deadline, next_look = time.monotonic() + timeout, time.monotonic() + 0.02
        while True:
            message, now = child.receive(0.02), time.monotonic()
            if "send" in message:
                sent += len(json.dumps(message))
                child.send(serve(message["send"]) if serve else "")
                deadline += time.monotonic() - now
            elif message:
                if limit := exceeded():
                    return {"limit": limit}
                if "gone" in message and not self.isolated:  # os._exit, or a real crash
                    with contextlib.suppress(Exception):
                        status = child.process.wait(1)
                        return {"exit": status} if 0 <= status < 256 else message
                return message
            if time.monotonic() > deadline:
                return {"limit": "time"}
            if now > next_look:
                looking = time.monotonic()
                if limit := exceeded():
                    return {"limit": limit}
                next_look = now + max(0.02, 5 * (time.monotonic() - looking))


def as_bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def lay_out(root: Path, files: Files) -> None:
    for name in ("project", "scratch"):
        (root / name).mkdir(parents=True)
    for name, content in files.items():
        if not is_inside(name):
            raise InputError(f"{name!r} is not inside the folder. Use a path like 'pkg/a.py'.")
        path = root / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))


def steady(text: str) -> str:
    """Remove what differs between two runs of the same code: addresses, times, our folder."""
    # pytest cuts the middle out of a long value, which can leave just the end of an address.
    text = re.sub(r"\.\.\.(?: ?at |t | )?(?:0?x)?[0-9a-fA-F]{5,16}>", "...0x...>", text)
    text = re.sub(r"(?<= at )0x[0-9a-fA-F]+", "0x...", text)
    text = re.sub(r"(?m) in \d+\.\d+s( \([\d:]+\))?(?=( =+)?$)", "", text)
    return re.sub(r"(?<=agentkit-)\w{8}(?=[/\\]+root)", "run", text)
