"""Part 1, the loop: Reason, Act, Observe, Update, until something says stop."""

import json
from collections.abc import Callable

from agentkit.core import Action, Message, Reply, Stop, size


def update_history(history: list[Message], reply: Reply, observations: list[str]) -> list[Message]:
    """Return a new history: the old one, the model's reply, then a result for each call."""
    said = Message("assistant", reply.text, reply.tool_calls)
    results = [
        Message("tool", observation, call_id=call.id)
        for call, observation in zip(reply.tool_calls, observations, strict=True)
    ]
    return [*history, said, *results]


def read_actions(reply: Reply) -> list[Action]:
    """Turn each tool call in a reply into an Action, with an error if it cannot be trusted."""
    actions = []
    for call in reply.tool_calls:
        try:
            args = json.loads(call.arguments.strip() or "{}")
        except (ValueError, RecursionError):
            args = None
        if reply.cut_off:  # half a file can still be valid JSON
            actions.append(Action(call.name, error="your reply was cut off; send a shorter one"))
        elif not isinstance(args, dict):
            actions.append(Action(call.name, error="the arguments are not a valid JSON object"))
        else:
            actions.append(Action(call.name, args))
    return actions


def dispatch(action: Action, tools: dict[str, Callable[..., str]]) -> str:
    """Run an action and return its observation. Whatever goes wrong is an observation too."""
    if action.error:
        return f"Error: {action.error}"
    if action.tool not in tools:
        return f"Error: there is no tool {action.tool!r}. The tools are {', '.join(tools)}."
    try:
        return tools[action.tool](**action.args)
    except Exception as error:
        return f"Error: {type(error).__name__}: {error}"


def run_loop(
    history: list[Message],
    reason: Callable[[list[Message]], Reply],
    act: Callable[[Reply], list[str]],
    update: Callable[[list[Message], Reply, list[str]], list[Message]],
    check_stop: Callable[[list[Message]], Stop | None],
    max_turns: int,
) -> Stop:
    """Take turns until `check_stop` returns a Stop, or `max_turns` have been taken."""
    for _ in range(max_turns):
        reply = reason(history)
        observations = act(reply)
        history = update(history, reply, observations)
        stop = check_stop(history)
        if stop is not None:
            return stop
    return Stop("budget_exhausted", f"Still not finished after {max_turns} turns.")


def fit_history(history: list[Message], window: int) -> list[Message]:
    """Drop the oldest whole turns until the history fits. Keep the opening and the last turn."""
    first = next((i for i, m in enumerate(history) if m.role == "assistant"), len(history))
    used, cut = sum(map(size, history[:first])), len(history)
    for i in reversed(range(first, len(history))):  # newest first, for as long as there is room
        used += size(history[i])
        if used > window and cut < len(history):
            break
        if history[i].role == "assistant":
            cut = i
    return history[:first] + history[cut:]
