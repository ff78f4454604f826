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
from importlib.machinery import ModuleSpec
from types import ModuleType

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


class Preloaded:
    """The last place that an import looks: the modules that have stood aside for a project's."""

    def __init__(self, names: set[str]) -> None:
        wanted = [name for name in sys.modules if name.split(".")[0] in names]
        self.modules = {name: sys.modules.pop(name) for name in wanted}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.modules else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        top = module.__name__.split(".")[0]
        sys.modules.update((n, m) for n, m in self.modules.items() if n.split(".")[0] == top)


def importable_names(project: str) -> set[str]:
    """pytest puts each test's folder on the path, so a module in any of them can be imported."""
    folders = [folder for folder, _, files in os.walk(project) if "__init__.py" not in files]
    return {module.name for module in pkgutil.iter_modules(folders)}


importlib.import_module("pytest")
PYTESTS_OWN = {name.split(".")[0] for name in sys.modules}  # under plain pytest too, these win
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
        sys.meta_path.append(Preloaded(own | (importable_names("/project") - PYTESTS_OWN)))
        return int(agentkit_job.perform(json.loads(job), wit_world.send))
