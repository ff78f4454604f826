"""Three kinds of model with one interface: live, recorded and the practice model."""

import os
import queue
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentkit.core import Message, Model, ModelError, Reply, Request, Stop
from agentkit.models.live import TEMPERATURE, Live
from agentkit.models.practice import Practice
from agentkit.models.recorded import Recorded
from agentkit.serialise import redact_address

__all__ = ["ask", "load_model"]

ATTEMPTS = 3
LONGEST_WAIT = 60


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


def ask_in_time(model: Model, request: Request) -> Reply:
    """Call on a thread: a provider that trickles bytes defeats an ordinary timeout."""
    outcome: queue.Queue[Reply | BaseException] = queue.Queue()

    def call() -> None:
        try:
            outcome.put(model(request))
        except BaseException as error:
            outcome.put(error)

    threading.Thread(target=call, daemon=True).start()
    deadline = time.monotonic() + request.timeout
    while time.monotonic() < deadline:
        try:
            answer = outcome.get(timeout=0.05)  # short waits let Ctrl-C through on Windows
        except queue.Empty:
            continue
        if isinstance(answer, BaseException):
            raise answer
        return answer
    detail = f"The model did not answer in {request.timeout:g} s."
    cure = "Check the provider, or resume with a larger --max-call-seconds."
    raise ModelError(Stop("blocked", detail, cure), retry_after=0)


def with_retries(
    attempt: Callable[[], Reply], before_waiting: Callable[[ModelError, float], object]
) -> Reply:
    """Try again after a failure that may pass, waiting as long as the provider asks."""
    for number in range(1, ATTEMPTS):
        try:
            return attempt()
        except ModelError as error:
            if error.retry_after is None or error.retry_after > LONGEST_WAIT:
                raise
            wait = max(error.retry_after, 0.5 * number)
            before_waiting(error, wait)
            time.sleep(wait)
    return attempt()
