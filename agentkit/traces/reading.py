"""Tells which agent wrote a log, and hands it to that format's reader."""

import contextlib
import gc
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from agentkit.core import InputError
from agentkit.harness.journal import FORMAT
from agentkit.traces import atif, claude_code, codex, decoding, findings, mini, own
from agentkit.traces.fields import Record, items, one_line, record, word
from agentkit.traces.log import Log
from agentkit.traces.phases import steps_of
from agentkit.traces.vocabulary import Step, Trace

KNOWN = "agentkit's trace.jsonl, ATIF, mini-swe-agent 2, Claude Code and Codex CLI"
# A key of the first record, and what a file with that key is.
LOOKALIKES = {
    "nbformat": "a Jupyter notebook",
    "cells": "a Jupyter notebook",
    "trajectory": "a SWE-agent trajectory",
    "projectHash": "a Gemini CLI session",
    "thread_id": "the output of `codex exec --json`, not the rollout file in .codex/sessions",
    "display": "Claude Code's list of prompts, not a session from .claude/projects",
}


def read_trace(path: str | os.PathLike[str]) -> Trace:
    """Read a log, or the folder of one of our runs. No other file is opened."""
    file = Path(os.path.expanduser(path))
    if os.path.isdir(file):
        if not (file / "trace.jsonl").is_file():
            raise InputError(f"{file} has no trace.jsonl. Give a run's folder, or one log file.")
        file /= "trace.jsonl"
    log = Log()
    with no_collection():
        text = decoding.text_of(file, log.warnings)
        document, damage = decoding.first_object(text)
        log.format = document_format(document, file)
        if log.format:
            del text
            log.warnings += [damage] * bool(damage)
            (atif.read if log.format == "atif" else mini.read)(document, log)
            return finish(file.name, log, steps_of(log))
        lines, opening = decoding.records(text, log.warnings), []
        for line in lines:
            opening.append(line)
            log.format = line_format(line)
            if log.format or len(opening) > 5000:
                break
        if not log.format:
            raise InputError(
                f"{file} is {looks_like(document or next(iter(opening), {}), text)}. "
                f"The inspector reads {KNOWN}."
            )
        if log.format == "agentkit":
            trace = of_ours(chain(opening, lines), log)
            folder = file.resolve().parent.name
            return replace(trace, name=folder if file.name == "trace.jsonl" else file.name)
        (codex.read if log.format == "codex" else claude_code.read)(chain(opening, lines), log)
        return finish(file.name, log, steps_of(log))


def trace_of(records: Iterable[Record], name: str = "") -> Trace:
    """Make a Trace from a `Result.trace`. Its name is the task's unless one is given."""
    trace = of_ours(map(record, records), Log("agentkit"))
    return replace(trace, name=name or trace.name)


@contextlib.contextmanager
def no_collection() -> Iterator[None]:
    """A log makes millions of objects and no cycles, so looking for cycles only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def document_format(document: Record, file: Path) -> str:
    steps, messages = items(document.get("steps")), items(document.get("messages"))
    if word(document.get("schema_version")).startswith("ATIF") or (
        steps and {"step_id", "source"} <= record(steps[0]).keys()
    ):
        if not isinstance(document.get("steps"), list):
            raise InputError(f"{file} is ATIF, but has no list of steps. Export the run again.")
        return "atif"
    info, named = record(document.get("info")), word(document.get("trajectory_format"))
    if named == "mini-swe-agent-1" or word(info.get("mini_version")).startswith("1."):
        raise InputError(f"{file} is from mini-swe-agent 1. The inspector reads {KNOWN}.")
    if named.startswith("mini-swe-agent") or "mini_version" in info or (info and messages):
        if not isinstance(document.get("messages"), list):
            raise InputError(f"{file} is from mini-swe-agent, but has no messages. Save it again.")
        return "mini-swe-agent"
    return ""


def line_format(line: Record) -> str:
    kind = line.get("type")
    if line.get("format") == FORMAT or (kind in ("intent", "result") and "ledger" in line):
        return "agentkit"
    if kind in ("user", "assistant") and isinstance(line.get("message"), dict):
        return "claude-code"
    wrapped = kind in ("session_meta", "response_item", "event_msg", "turn_context")
    if (wrapped and "payload" in line) or (kind in codex.CALLS and "call_id" in line):
        return "codex"
    return ""


def looks_like(first: Record, text: str) -> str:
    if not text or text.isspace():
        return "empty"
    if first.get("format") == "agentkit-recording":
        return "a recording of a model's replies, not a run"
    if named := next((name for key, name in LOOKALIKES.items() if key in first), None):
        return named
    if first:
        return f"JSON in an unknown format, with the keys {one_line(', '.join(first), 80)}"
    return "compressed; unpack it first" if text.startswith(("PK\3", "\x1f")) else "not a JSON log"


def of_ours(records: Iterable[Record], log: Log) -> Trace:
    run = own.read(records, log)
    trace = finish(run.name, log, run.steps)
    return replace(
        trace, next_action=run.next_action, tokens_estimated=run.estimated, patch=run.patch
    )


def finish(name: str, log: Log, steps: list[Step]) -> Trace:
    headline, at_the_end = findings.ending(steps)
    found = sorted([*findings.on_the_way(steps), *at_the_end], key=lambda finding: finding.step)
    uncounted = sum(step.who == "model" and step.tokens is None for step in steps)
    if uncounted and any(step.tokens for step in steps):
        log.warnings.append(f"Replies with no token count: {uncounted}. The totals leave them out.")
    return Trace(
        name=one_line(name),
        format=log.format,
        models=tuple(one_line(model, 60) for model in log.models if model)[:8],
        steps=tuple(steps),
        headline=headline,
        stop_reason=log.stop_reason,
        stop_detail=log.stop_detail,
        next_action="",
        phases=findings.totals(steps),
        findings=tuple(found),
        repairs=findings.repairs(steps),
        warnings=log.all_warnings(),
    )
