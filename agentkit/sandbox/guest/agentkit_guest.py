"""The WebAssembly guest. It is frozen after this module loads, and has no library on disk,
so only what is imported here exists later."""

import contextlib
import gc
import importlib
import io
import json
import os
import pkgutil
import random
import sys
import warnings

import agentkit_job
import wit_world

UNWANTED = {
    *("antigravity", "this", "idlelib", "tkinter", "turtle", "turtledemo", "test", "ensurepip"),
    *("venv", "pydoc_data", "_pyrepl", "__main__", "__phello__", "__hello__"),
}
FOR_PYTEST = [
    *("pytest", "_pytest", "packaging", "agentkit_report"),
    *("pygments.lexers.python", "pygments.lexers.diff", "pygments.formatters.terminal"),
]
REHEARSAL = """
import pytest

@pytest.mark.parametrize("n", range(20))
def test_it(n):
    assert [abs(n)] == [n % 19]
"""


def preload(name: str) -> None:
    if UNWANTED.intersection(name.split(".")):
        return
    try:
        module = importlib.import_module(name)
    except BaseException:  # parts of the standard library have no WASI build
        return
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        preload(f"{name}.{child.name}")


def rehearse() -> bool:
    """Run pytest once, so that all it works out on first use is in the snapshot."""
    folder = os.path.join(os.path.dirname(__file__), "rehearsal")
    os.mkdir(folder)
    os.chdir(folder)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # the builder can see the host's plugins
    with open("test_rehearsal.py", "w", encoding="utf-8") as file:
        file.write(REHEARSAL)
    options = "--capture=sys --tb=short --log-file=log -p no:faulthandler -p no:cacheprovider"
    with contextlib.redirect_stdout(io.StringIO()) as output:
        sys.modules["pytest"].main([*options.split(), "-q", "--rootdir=.", "--confcutdir=."])
    sys.modules.pop("test_rehearsal", None)
    return "1 failed, 19 passed" in output.getvalue()


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    for wanted in [*sorted(sys.stdlib_module_names), *FOR_PYTEST]:
        preload(wanted)
vars(os)["umask"] = lambda mask: 0o022  # WASI has none, and pytest's cache asks for it
REHEARSED = rehearse()  # if not, tests still run, only more slowly
gc.collect()
gc.freeze()  # the collector would otherwise touch, and so copy, every page of the snapshot
gc.set_threshold(50_000)  # most jobs end before a collection is worth its time


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def run(self, job: str) -> int:
        os.chdir("/project")
        os.environ.clear()
        os.environ.update(TMPDIR="/scratch", HOME="/scratch", USER="sandbox")
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        sys.path.clear()
        random.seed()  # or every run would continue from the snapshot's state
        # A project's own statistics.py must win over the preloaded one, as it would elsewhere.
        own = {m.name for m in pkgutil.iter_modules(["/project", "/project/src"])}
        for name in [name for name in sys.modules if name.split(".")[0] in own]:
            del sys.modules[name]
        return int(agentkit_job.perform(json.loads(job), wit_world.send))
