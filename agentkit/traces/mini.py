"""Reads a trajectory of mini-swe-agent 2."""

from agentkit.traces.fields import (
    Record,
    amount,
    items,
    moment,
    one_line,
    prose,
    record,
    total,
    whole,
    word,
)
from agentkit.traces.log import Entry, Log


def read(document: Record, log: Log) -> None:
    info = record(document.get("info"))
    config = record(info.get("config"))
    log.folder = word(record(config.get("environment")).get("cwd"))
    log.stop_reason = one_line(word(info.get("exit_status"))) or None
    if model := word(record(config.get("model")).get("model_name")):
        log.models[model] = None
    limits = record(config.get("agent"))
    most_calls, most_cost = amount(limits.get("step_limit")), amount(limits.get("cost_limit"))
    calls, cost = 0, 0.0
    messages = items(document.get("messages"))
    messages.reverse()
    while messages:  # popping frees each record once it is read
        message = record(messages.pop())
        role, extra = message.get("role"), record(message.get("extra"))
        text, time = prose(message.get("content")), moment(extra.get("timestamp"))
        if role == "assistant" or "actions" in extra:
            calls, cost = calls + 1, cost + (amount(extra.get("cost")) or 0)
            left = [("model calls", calls, most_calls), ("cost", cost, most_cost)]
            remaining = tuple((name, most - used, most) for name, used, most in left if most)
            for entry in read_reply(message, extra, log.say(text, time), log):
                entry.remaining = remaining
        elif role == "exit":
            log.stop_reason = one_line(word(extra.get("exit_status"))) or log.stop_reason
            log.stop_detail = one_line(word(extra.get("exception_str")), 300)
        elif role == "tool" or "returncode" in extra or "call_id" in message:
            id = word(message.get("tool_call_id") or message.get("call_id"))
            output = word(extra.get("raw_output", text or message.get("output")))
            output += word(extra.get("exception_info"))
            if answered := log.result(id or next(iter(log.waiting), ""), output, time):
                answered.exit_code = whole(extra.get("returncode"))
        elif role == "system":
            log.context("system", text)
        elif role == "user" and extra.get("interrupt_type") == "FormatError":
            log.context("user", text)
            log.entries.append(Entry("harness", time, text))
        elif role == "user":
            log.user(text, time)
        else:
            log.unknown(role)


def read_reply(message: Record, extra: Record, reply: Entry, log: Log) -> list[Entry]:
    for part in items(message.get("output")):  # from OpenAI's Responses API
        reply.add(prose(record(part).get("content")), False, None)
    reply.thought = word(message.get("reasoning_content"))
    usage = record(extra.get("response")).get("usage") or message.get("usage")
    reply.tokens = total(usage, "total_tokens")
    entries = [reply]
    log.waiting.clear()
    for place, action in enumerate(items(extra.get("actions"))):
        fields = record(action)
        id, args = word(fields.get("tool_call_id")), {"command": fields.get("command", action)}
        entries.append(log.call(reply, id or str(place), "bash", args, None))
    return entries
