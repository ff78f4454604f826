"""Where code runs: the sandbox, or a plain process that is labelled as not being one."""

from agentkit.sandbox.box import Box, Limits
from agentkit.sandbox.plain import PlainProcess
from agentkit.sandbox.wasm import Sandbox, SandboxUnavailable, best_box

__all__ = ["Box", "Limits", "PlainProcess", "Sandbox", "SandboxUnavailable", "best_box"]
