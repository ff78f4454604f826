"""One question to a model: within the budget, within its time, and with a few retries."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from agentkit.core import Halt, Message, Model, ModelError, Reply, Request, Spent, Stop, size
from agentkit.harness.meter import Meter

ATTEMPTS = 3
LONGEST_WAIT = 60
SHORTEST_REPLY = 512


def ask(
    model: Model, request: Request, prompt: int, meter: Meter, retrying: Callable[[str], object]
) -> Reply:
    """`prompt` is the request's size in tokens."""
    if prompt + request.max_tokens > meter.budget.window:
        detail = f"A request of about {prompt} tokens and its reply do not fit the context window."
        raise Halt(Stop("budget_exhausted", detail))
    if meter.budget.tokens is not None:  # near the limit, a shorter reply beats none
        left = max(SHORTEST_REPLY, meter.budget.tokens - meter.spent.tokens - prompt)
        request = replace(request, max_tokens=min(request.max_tokens, left))
    # The worst that this call could do to the ledger.
    worst = Spent(
        model_calls=1,
        tokens=prompt + request.max_tokens,
        cost=price(model, prompt, request.max_tokens, meter),
        consecutive_failures=1,
        identical_failures=1,
    )
    attempt = 0
    while True:
        attempt += 1
        meter.allow(worst)
        try:
            reply = within(
                model, replace(request, timeout=meter.timeout(meter.budget.call_seconds))
            )
        except KeyboardInterrupt:
            charge_lost_call(model, prompt, meter, calls=1)
            raise
        except ModelError as error:
            charge_lost_call(model, prompt, meter, calls=1)
            meter.allow(Spent())  # if the deadline cut the call short, that is the real reason
            if error.retry_after is None or attempt == ATTEMPTS or error.retry_after > LONGEST_WAIT:
                raise Halt(error.stop) from None
            wait = max(error.retry_after, 0.5 * attempt)
            meter.allow(replace(worst, seconds=wait))
            retrying(f"{error.stop.detail} Trying again in {wait:g} s.")
            time.sleep(wait)
        else:
            guess = prompt + size(Message("assistant", reply.text, reply.tool_calls))
            used = Spent(model_calls=1, tokens=reply.tokens or guess, cost=reply.cost or 0)
            meter.charge(used, estimated=not reply.tokens, unpriced=reply.cost is None)
            return reply


def charge_lost_call(model: Model, prompt: int, meter: Meter, calls: int = 0) -> None:
    """A provider may bill for a request whose answer we never saw."""
    live = getattr(model, "live", True)
    meter.charge(Spent(model_calls=calls, tokens=prompt * live), live, live)


def price(model: Model, prompt: int, reply: int, meter: Meter) -> float:
    known = getattr(model, "price", lambda *_: None)(prompt, reply)
    if known is None and meter.budget.cost is not None:
        detail = "This model's price is unknown, so a limit on cost cannot be kept."
        raise Halt(Stop("blocked", detail, "Resume with --max-cost none and set --max-tokens."))
    return known or 0


def within(model: Model, request: Request) -> Reply:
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
