"""The WebAssembly guest. It is frozen after this module loads, and has no library on disk,
so only what is imported here exists later."""

import gc
import importlib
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


def preload(name: str) -> None:
    if UNWANTED.intersection(name.split(".")):
        return
    try:
        module = importlib.import_module(name)
    except BaseException:  # parts of the standard library have no WASI build
        return
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        preload(f"{name}.{child.name}")


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    for wanted in [*sorted(sys.stdlib_module_names), *FOR_PYTEST]:
        preload(wanted)
vars(os)["umask"] = lambda mask: 0o022  # WASI has none, and pytest's cache asks for it
gc.collect()
gc.freeze()  # the collector would otherwise touch, and so copy, every page of the snapshot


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
