"""A live model, through litellm. Each way that a call can fail becomes a stop with a cure."""

import contextlib
import os
import re
import time
from dataclasses import replace
from typing import Any

from agentkit.core import InputError, ModelError, Reply, Request, Stop, Tool
from agentkit.models.normalise import read_reply, write_message
from agentkit.serialise import redact, redact_address

TEMPERATURE = 0.3
OVERFLOW = re.compile(r"context[ _](length|window|size)|prompt is too long|too many tokens", re.I)
UNREACHABLE = re.compile(r"connection (error|refused)|ConnectError|actively refused", re.I)
NO_KEY = re.compile(r"api[ _]key|credentials|unauthorized", re.I)


def import_litellm() -> Any:
    """It takes seconds to import, and by default reads any .env it finds and calls the network."""
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


class Live:
    live = True

    def __init__(self, name: str, api_base: str, temperature: float) -> None:
        if name == "custom":
            raise InputError("This run used a model object of your own. Pass the model again.")
        if "[redacted]" in api_base:
            raise InputError("The provider's address held a secret. Pass --api-base again.")
        # Only Ollama's chat route takes a list of messages as it is.
        self.name = re.sub("^ollama/", "ollama_chat/", name)
        self.api_base, self.temperature = api_base, temperature
        self.litellm = import_litellm()
        try:
            self.litellm.get_llm_provider(self.name, api_base=api_base or None)
        except Exception:
            raise InputError(
                f"No provider is known for the model {name!r}. Use practice, recorded, or "
                "PROVIDER/MODEL such as ollama_chat/NAME (openai/NAME with --api-base)."
            ) from None

    def __call__(self, request: Request) -> Reply:
        try:
            response = self.litellm.completion(
                model=self.name,
                messages=[write_message(message) for message in request.messages],
                tools=[schema(tool) for tool in request.tools] or None,
                api_base=self.api_base or None,
                temperature=self.temperature,
                seed=request.seed,
                max_tokens=request.max_tokens,
                timeout=request.timeout,
                max_retries=0,  # the harness retries, and counts each attempt
                drop_params=True,  # not every provider takes a seed or a temperature
            )
        except Exception as error:  # litellm's own errors share no base class
            raise explain(error) from None
        if not response.choices:
            stop = Stop(
                "blocked", "The provider sent no choices.", "Resume later, or change --model."
            )
            raise ModelError(stop, retry_after=0)
        choice, usage = response.choices[0], getattr(response, "usage", None)
        reply = read_reply(choice.message.model_dump(), choice.finish_reason, request)
        reply = replace(reply, source="live", model=self.name)
        if not usage or not usage.total_tokens:  # litellm shows missing usage as zero
            return reply
        cost = self.price(usage.prompt_tokens, usage.completion_tokens)
        return replace(reply, tokens=usage.total_tokens, cost=cost)

    def price(self, prompt: int, reply: int) -> float | None:
        """At list price, from litellm's table. A price of zero there means that it has none."""
        table = self.litellm.model_cost
        row = table.get(self.name) or table.get(self.name.removeprefix("openai/")) or {}
        bare = table.get(self.name.partition("/")[2], {})
        if not row and bare.get("litellm_provider") == self.name.partition("/")[0]:
            row = bare
        rates = [row.get(f"{side}_cost_per_token") or 0 for side in ("input", "output")]
        return float(prompt * rates[0] + reply * rates[1]) or None


def schema(tool: Tool) -> dict[str, Any]:
    properties = {name: {"type": "string"} for name in tool.parameters}
    parameters = {"type": "object", "properties": properties, "required": list(tool.parameters)}
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def explain(error: Exception) -> ModelError:
    status, kind = getattr(error, "status_code", None), type(error).__name__
    said = " ".join(redact_address(redact(str(error), shortest=4)).split())[:300]
    wait: float | None = None
    if kind == "ContextWindowExceededError" or OVERFLOW.search(said):
        detail = f"The request overflowed the model's context window. {said}"
        cure = "Resume with a smaller --window, or with a model that has a larger one."
        return ModelError(Stop("budget_exhausted", detail, cure))
    if kind == "Timeout" or status == 408:
        what, cure = "The model timed out", "Check the provider, or raise --max-call-seconds"
        wait = 0
    elif UNREACHABLE.search(said):
        what, cure = "The connection failed", "Start the server, or correct --api-base"
        wait = 0
    elif status == 429 and "insufficient_quota" in said:
        what, cure = "The account is out of credit (429)", "Add credit, or change --model"
    elif status == 429:
        wait = retry_after(error)
        what, cure = "The provider's rate limit was hit (429)", f"Wait {max(wait, 60):g} s"
    elif status in (401, 403) or NO_KEY.search(said):
        what = f"The API key is missing or was refused ({status})"
        cure = "Set the provider's API key variable, such as OPENAI_API_KEY"
    elif status == 404 or "not found" in said:
        what, cure = "The model was not found (404)", "Correct --model or --api-base, or pull it"
    elif status is None or status >= 500:
        what, cure = f"The provider failed ({status})", "Wait, or change --model"
        wait = retry_after(error)
    else:
        what, cure = f"The provider refused the request ({status})", "Change --model or --driver"
    return ModelError(Stop("blocked", f"{what}. {said}", f"{cure}, then resume."), wait)


def retry_after(error: Exception) -> float:
    """The header holds either seconds or a date."""
    from email.utils import parsedate_to_datetime  # slow to import, and seldom needed

    headers = getattr(error, "litellm_response_headers", None) or {}
    value = {name.lower(): value for name, value in headers.items()}.get("retry-after", "")
    with contextlib.suppress(ValueError):
        return max(0, float(value))
    with contextlib.suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0
