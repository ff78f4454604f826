"""Tidies what providers really send, so that the parts can stay small."""

import json
import re
from typing import Any

from agentkit.core import Message, Reply, Request, ToolCall
from agentkit.generation import THINKING

TAGGED = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)
WHOLE_FENCE = re.compile(r"```\w*\s(.*)```", re.DOTALL)


def read_reply(message: dict[str, Any], finish_reason: str | None, request: Request) -> Reply:
    """Read a chat completion's message. Bad arguments are kept, for the loop to answer."""
    text = message.get("content") or ""
    found = [
        (call.get("id"), call.get("function") or {}) for call in message.get("tool_calls") or ()
    ]
    if "</think>" in text and "<think>" not in text:  # some templates open the block themselves
        text = f"<think>{text}"
    if request.tools:
        text = THINKING.sub("", text).strip()
        if not found and (written := calls_in_text(text)):
            text, found = "", [(None, call) for call in written]
    taken = {call.id for earlier in request.messages for call in earlier.tool_calls}
    calls = []
    for given, function in found if request.tools else ():
        arguments = function.get("arguments", function.get("parameters")) or ""
        fresh = (f"call_{n}" for n in range(1, len(taken) + 2))
        name = given if given and given not in taken else next(n for n in fresh if n not in taken)
        taken.add(name)
        as_text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        calls.append(ToolCall(name, str(function.get("name") or "unnamed"), as_text))
    return Reply(text, tuple(calls), cut_off=finish_reason == "length")


def calls_in_text(text: str) -> list[dict[str, Any]]:
    """Recover calls that a model wrote out: tagged, or as the whole of its reply."""
    fenced = WHOLE_FENCE.fullmatch(text)
    calls = []
    for candidate in TAGGED.findall(text) or [fenced[1] if fenced else text]:
        try:
            value = json.loads(candidate, strict=False)
        except (ValueError, RecursionError):
            continue
        calls += value if isinstance(value, list) else [value]
    return [call for call in calls if isinstance(call, dict) and isinstance(call.get("name"), str)]


def write_message(message: Message) -> dict[str, Any]:
    """Providers reject a history that holds an empty message, or their own broken arguments."""
    content = message.content.encode("utf-8", "replace").decode()
    written: dict[str, Any] = {"role": message.role, "content": content or "(empty)"}
    if message.role == "tool":
        written["tool_call_id"] = message.call_id
    if message.tool_calls:
        written["content"] = content or None
        written["tool_calls"] = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": valid(c)}}
            for c in message.tool_calls
        ]
    return written


def valid(call: ToolCall) -> str:
    try:
        return call.arguments if isinstance(json.loads(call.arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
