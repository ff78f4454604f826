"""Reads ATIF, Harbor's Agent Trajectory Interchange Format."""

import re
from collections.abc import Iterator

from agentkit.core import InputError
from agentkit.traces.fields import Record, items, moment, parsed, prose, record, total, word
from agentkit.traces.log import Entry, Log
from agentkit.traces.phases import steps_of
from agentkit.traces.vocabulary import Step

NAME, TITLE = "atif", "ATIF"


def recognises(first: Record) -> bool:
    steps = items(first.get("steps"))
    looks_like_a_step = bool(steps) and {"step_id", "source"} <= record(steps[0]).keys()
    return word(first.get("schema_version")).startswith("ATIF") or looks_like_a_step


def read(records: Iterator[Record], log: Log) -> list[Step]:
    document = log.only(records)
    if not isinstance(document.get("steps"), list):
        raise InputError(f"{log.name} is ATIF, but has no list of steps. Export the run again.")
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
        results = map(record, items(record(step.get("observation")).get("results")))
        if any(result.get("subagent_trajectory_ref") for result in results):
            log.warnings.append("A sub-agent's steps are kept elsewhere, and were not read.")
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
    in_all = total(document.get("final_metrics"), "total_prompt_tokens", "total_completion_tokens")
    if in_all and not any(entry.tokens for entry in log.entries):
        log.warnings.append(f"The log counts tokens only for the whole run: {in_all:,}.")
    return steps_of(log)


def read_calls(step: Record, reply: Entry, log: Log) -> None:
    calls = []
    for call in map(record, items(step.get("tool_calls"))):
        given = call.get("arguments")
        args = parsed(given) or ({"input": given} if given else {})
        id, name = word(call.get("tool_call_id")), word(call.get("function_name"))
        calls.append(log.call(reply, id, name, args, None))
    unnamed = []
    for result in map(record, items(record(step.get("observation")).get("results"))):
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
