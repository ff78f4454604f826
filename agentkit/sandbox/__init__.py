"""Where code runs: the sandbox, or a plain process that is labelled as not being one."""

import os
import shutil
import sys
from typing import TYPE_CHECKING

from agentkit.core import InputError
from agentkit.sandbox.box import Box
from agentkit.sandbox.build import GUEST, WORKER, SandboxUnavailable, ensure_guest
from agentkit.sandbox.limits import Limits

if TYPE_CHECKING:  # it needs psutil, which is slow to import, so it is loaded on first use
    from agentkit.sandbox.process import Child

__all__ = ["Box", "Limits", "PlainProcess", "Sandbox", "SandboxUnavailable", "best_box"]

# Enough for Python to start, and no keys.
PASSED_ON = {"PATH", "SYSTEMROOT", "WINDIR", "PATHEXT", "HOME", "USERPROFILE", "APPDATA", "LANG"}


class Sandbox(Box):
    """CPython in WebAssembly, with no host files, environment, network or processes."""

    label = "sandbox (WebAssembly)"
    isolated = True

    def _spawn(self) -> "Child":
        from agentkit.sandbox.process import Child

        for rebuild in (False, True):  # a cached guest may be damaged, or made for another CPU
            child = Child([sys.executable, "-P", str(WORKER), str(ensure_guest(rebuild))])
            if "ready" in child.greeting:
                return child
        raise SandboxUnavailable(child.greeting.get("crash", "its worker process did not start"))


class PlainProcess(Box):
    """NOT a sandbox: code can reach your files and network. It has only the limits."""

    label = "NOT A SANDBOX (plain subprocess)"
    isolated = False

    def __init__(self, python: str = "", limits: Limits | None = None) -> None:
        """`python` is a project's own interpreter, with its packages and pytest plugins."""
        super().__init__(limits)
        self._own = bool(python)
        found = shutil.which(python or sys.executable)
        if not found:
            raise InputError(f"There is no Python at {python}. Give the path of an interpreter.")
        self.python = os.path.abspath(found)  # not resolved: a link is what makes it a venv

    def _spawn(self) -> "Child":
        from agentkit.sandbox.process import Child

        env = {name: value for name, value in os.environ.items() if name.upper() in PASSED_ON}
        if not self._own:  # the course's plugins are not the project's
            env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        child = Child([self.python, "-u", "-B", str(GUEST / "agentkit_job.py")], env)
        if "ready" not in child.greeting:
            raise InputError(f"{self.python} did not start. It must be Python 3.9 or later.")
        return child


def best_box() -> Box:
    """For code that no live model wrote: the sandbox, or else a plain process and a warning."""
    box = Sandbox()
    try:
        box.warm_up()
    except SandboxUnavailable as error:
        print(f"The sandbox cannot be built here: {error.why}.", file=sys.stderr)
        print(f"Code will run in a plain subprocess: {PlainProcess.label}.", file=sys.stderr)
        return PlainProcess()
    return box
