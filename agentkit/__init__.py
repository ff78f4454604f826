"""Learn how AI coding agents work by building one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agentkit.core import Budget, InputError, Task
    from agentkit.course.catalogue import load_task
    from agentkit.models import load_model
    from agentkit.parts import Parts
    from agentkit.runner import Result, resume, run
    from agentkit.sandbox import Limits, PlainProcess, Sandbox

__all__ = [
    "Budget",
    "InputError",
    "Limits",
    "Parts",
    "PlainProcess",
    "Result",
    "Sandbox",
    "Task",
    "load_model",
    "load_task",
    "resume",
    "run",
]

# Imported on first use, so that the parts load inside the sandbox, where the rest cannot.
_HOMES = {
    "core": ("Budget", "InputError", "Task"),
    "parts": ("Parts",),
    "sandbox": ("Limits", "PlainProcess", "Sandbox"),
    "models": ("load_model",),
    "runner": ("Result", "resume", "run"),
    "course.catalogue": ("load_task",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"agentkit.{home}"), name)
    raise AttributeError(f"module 'agentkit' has no attribute {name!r}")
