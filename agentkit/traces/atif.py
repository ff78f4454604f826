"""Reads ATIF, Harbor's Agent Trajectory Interchange Format."""

import re

from agentkit.traces.fields import Record, items, moment, parsed, prose, record, total, word
from agentkit.traces.log import Entry, Log


def read(document: Record, log: Log) -> None:
    version = word(document.get("schema_version"))
    if re.match(r"ATIF-v(?!1\b)", version):
        log.warnings.append(f"This is {version[:20]}, read as if it were version 1.")
    if document.get("continued_trajectory_ref"):
        log.warnings.append("The run continues in another file, which was not opened.")
    model = word(record(document.get("agent")).get("model_name"))
    steps = items(document.get("steps"))
    steps.reverse()
    while steps:  # popping frees each record once it is read
        step = record(steps.pop())
        source, text = step.get("source"), prose(step.get("message"))
        time = moment(step.get("timestamp"))
        if source == "agent":
            reply = log.say(text, time, word(step.get("model_name")) or model)
            reply.thought = word(step.get("reasoning_content"))
            reply.tokens = total(step.get("metrics"), "prompt_tokens", "completion_tokens")
            read_calls(step, reply, log)
        elif source == "user":
            log.user(text, time)
        elif source == "system":
            log.context("system", text)
        else:
            log.unknown(source)


def read_calls(step: Record, reply: Entry, log: Log) -> None:
    calls = []
    for call in map(record, items(step.get("tool_calls"))):
        given = call.get("arguments")
        args = parsed(given) or ({"input": given} if given else {})
        id, name = word(call.get("tool_call_id")), word(call.get("function_name"))
        calls.append(log.call(reply, id, name, args, None))
    unnamed = []
    for result in map(record, items(record(step.get("observation")).get("results"))):
        if result.get("subagent_trajectory_ref"):
            log.warnings.append("A sub-agent's steps are kept elsewhere, and were not read.")
        if (id := word(result.get("source_call_id"))) and id in log.waiting:
            log.result(id, prose(result.get("content")), None)
        else:
            unnamed.append(prose(result.get("content")))
    if not unnamed:
        return
    unanswered = [call for call in calls if call.observation is None]
    if len(unanswered) == len(unnamed):
        for entry, text in zip(unanswered, unnamed, strict=True):
            entry.observation = text
    elif unanswered:  # one screen of a terminal, after several commands
        unanswered[-1].observation = "\n".join(unnamed)
    elif calls:
        log.skip("result with no call")
    else:
        reply.observation = "\n".join(unnamed)
        log.warnings.append("Some replies acted without a tool call. Those actions are unknown.")
