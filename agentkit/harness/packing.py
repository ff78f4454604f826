"""A request repeats most of the one before it, so a trace stores only what is new.

An `ask` intent's `kept` names an earlier request, and the messages that this one dropped from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agentkit.core import Message, size

Item = TypeVar("Item")
Messages = tuple[Message, ...]


@dataclass(frozen=True)
class Packed:
    messages: Messages = ()
    args: dict[str, Any] = field(default_factory=dict)  # what the trace stores of them
    tokens: int = 0  # their size, worked out from what has changed
    key: str = ""  # of the step that sent them


def pack(messages: Messages, earlier: Packed) -> Packed:
    start, stop = dropped(earlier.messages, messages)
    new = messages[start + len(earlier.messages) - stop :]
    tokens = earlier.tokens - sum(map(size, earlier.messages[start:stop])) + sum(map(size, new))
    kept = {"kept": {"from": earlier.key, "dropped": [start, stop]}} if new != messages else {}
    return Packed(messages, kept | {"messages": new}, tokens)


def dropped(old: Messages, new: Messages) -> tuple[int, int]:
    """Find the slice of `old` without which it is how `new` begins."""
    if new[: len(old)] == old:
        return len(old), len(old)
    start = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(new))
    for stop in range(start, len(old)):
        if new[start : start + 1] == (old[stop],) and new[start:][: len(old) - stop] == old[stop:]:
            return start, stop
    return start, len(old)


def unpack(kept: Any, new: Sequence[Item], requests: Mapping[str, Sequence[Item]]) -> list[Item]:
    """The whole request. Damage raises KeyError, TypeError or ValueError."""
    if kept is None:
        return list(new)
    earlier, (start, stop) = requests[kept["from"]], kept["dropped"]
    if not 0 <= start <= stop <= len(earlier):
        raise ValueError("it drops messages that the earlier request lacks")
    return [*earlier[:start], *earlier[stop:], *new]


def whole(record: dict[str, Any], requests: dict[str, list[Any]]) -> dict[str, Any]:
    """A record with its request in full. `requests` remembers it for the records to come."""
    if record["type"] != "intent" or record.get("action") != "ask":
        return record
    args = dict(record["args"])
    args["messages"] = unpack(args.pop("kept", None), args["messages"], requests)
    requests[record["key"]] = args["messages"]
    return record | {"args": args}
