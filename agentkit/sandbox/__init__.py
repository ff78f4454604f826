"""Where code runs: either sandbox, or a plain process that is labelled as not being one."""

from agentkit.sandbox.box import Box, Limits
from agentkit.sandbox.native import NativeSandbox
from agentkit.sandbox.plain import PlainProcess
from agentkit.sandbox.wasm import Sandbox, SandboxUnavailable, best_box

__all__ = [
    "Box",
    "Limits",
    "NativeSandbox",
    "PlainProcess",
    "Sandbox",
    "SandboxUnavailable",
    "best_box",
]
