"""Three kinds of model with one interface: live, recorded and the practice model."""

import os
from pathlib import Path
from typing import Any

from agentkit.core import Message, Model, Reply, Request
from agentkit.models.live import TEMPERATURE, Live
from agentkit.models.practice import Practice
from agentkit.models.recorded import Recorded
from agentkit.redaction import redact_address

__all__ = ["ask", "load_model"]


def load_model(
    name: str | None = None, api_base: str = "", temperature: float | None = None
) -> Model:
    """`name` is "practice", "recorded", "recorded:FILE" or any litellm model.

    Without one, AGENTKIT_MODEL decides, and without that, it is the practice model.
    """
    name = name or os.environ.get("AGENTKIT_MODEL") or "practice"
    if name == "practice":
        return Practice()
    if name == "recorded" or name.startswith("recorded:"):
        file = name.partition(":")[2]
        return Recorded(Path(file) if file else None)
    api_base = api_base or os.environ.get("AGENTKIT_API_BASE", "")
    return Live(name, api_base, TEMPERATURE if temperature is None else temperature)


def ask(model: Model, prompt: str, seed: int = 0) -> Reply:
    """One question, with no history and no tools."""
    return model(Request((Message("user", prompt),), seed=seed))


def describe(model: Model) -> dict[str, Any]:
    """What a trace says about a model. One that we do not know is treated as live."""
    return {
        "model": getattr(model, "name", "custom"),
        "live": getattr(model, "live", True),
        "api_base": redact_address(getattr(model, "api_base", "")),
        "temperature": getattr(model, "temperature", None),
    }
