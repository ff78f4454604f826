"""A back end that runs a project's own Python, which bubblewrap walls in. It is for Linux only."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from agentkit.core import InputError
from agentkit.sandbox.plain import JOB, PlainProcess

if TYPE_CHECKING:
    from agentkit.sandbox.process import Child

# No network, no other processes, no privileges, and an end when we end.
WALLS = "--unshare-all --cap-drop ALL --die-with-parent --proc /proc --dev /dev"
SYSTEM = "/usr /bin /lib /lib64 /etc/ld.so.cache /etc/localtime /etc/alternatives"
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "USER": "sandbox",
    "LANG": "C.UTF-8",
}


class NativeSandbox(PlainProcess):
    """Threads, subprocesses and compiled packages work. It is shown the system's programs and that
    Python, to read, and of the user's files only the copy."""

    label = "native sandbox (bubblewrap)"
    isolated = True

    def _spawn(self) -> "Child":
        return self._walled_in([])

    def _child_for(self, root: Path, streams: list[Path]) -> "Child":
        """Each job has walls of its own, since its folder must be known when they go up."""
        self.close()
        writable = [part for path in (root, *streams) for part in ("--bind", str(path), str(path))]
        scratch = str(root / "scratch")  # so that all that it writes counts towards the disk limit
        self._child = self._walled_in(writable, scratch)
        return self._child

    def _walled_in(self, writable: list[str], scratch: str = "") -> "Child":
        from agentkit.sandbox.process import Child

        bwrap = shutil.which("bwrap")
        if sys.platform != "linux" or not bwrap:
            raise refusal("it needs Linux and bubblewrap (`sudo apt install bubblewrap`)")
        command = [bwrap, *WALLS.split()]
        if scratch:
            command += ["--bind", scratch, "/tmp", "--bind", scratch, "/dev/shm"]
        readable = [*SYSTEM.split(), *homes_of(Path(self.python)), str(JOB.parent)]
        for path in [*readable, *self.packages]:
            command += ["--ro-bind-try", path, path]
        command += [*writable, "--remount-ro", "/dev", "--remount-ro", "/", self.python]
        env = ENVIRONMENT if self._own else ENVIRONMENT | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        child = Child([*command, "-u", "-B", str(JOB)], env, walled=True)
        if "ready" not in child.greeting:
            tried = subprocess.run([*command, "-V"], env=env, capture_output=True)
            said = tried.stderr.decode("utf-8", "replace").strip()
            raise refusal(said or f"{self.python} did not start. It must be Python 3.9 or later")
        return child


def refusal(why: str) -> InputError:
    return InputError(
        f"The native sandbox cannot isolate code here: {why}. Nothing was run. --not-a-sandbox "
        "runs the project's Python too, but code can then reach your files and network."
    )


def homes_of(python: Path) -> list[str]:
    """What an interpreter needs: its environment's folders, and those of each that it links to."""
    prefixes = [python.parent.parent, python.resolve().parent.parent]
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        prefixes.append(python.parent.parent)
    # Not a whole prefix, which may be the project itself, or ~/.local with its keyrings.
    names = ("bin", "lib", "lib64", "pyvenv.cfg")
    return [str(prefix / name) for prefix in dict.fromkeys(prefixes) for name in names]
