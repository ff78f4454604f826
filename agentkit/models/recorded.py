"""Replies of a real model, replayed for exactly the requests that it was sent."""

import hashlib
import json
import os
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from agentkit.core import InputError, ModelError, Reply, Request, Stop
from agentkit.files import to_text
from agentkit.models.live import TEMPERATURE, Live
from agentkit.wire import decode, encode

SHIPPED = Path(__file__).parent / "recordings" / "course.jsonl"
HEADER = {"format": "agentkit-recording", "version": 1}


def key_of(request: Request) -> str:
    asked = encode([request.messages, request.tools, request.seed])
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def read_recording(path: Path, torn: bool = False) -> dict[str, dict[str, Any]]:
    """With `torn`, leave out half an entry at the end, as a killed process can leave."""
    try:
        lines = to_text(path.read_bytes()).split("\n")
        if torn and len(lines) > 1:
            try:
                json.loads(lines[-1])
            except ValueError:
                lines.pop()
        header, *entries = map(json.loads, filter(None, lines))
        if header != HEADER:
            raise ValueError(f"it does not begin with {json.dumps(HEADER)}")
        return {key_of(decode(Request, entry["request"])): entry for entry in entries}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read the recording {path}: {error}. Choose another.") from None


class Recorded:
    live = False

    def __init__(self, path: Path | None = None) -> None:
        self.name = f"recorded:{path.absolute()}" if path else "recorded"
        self.entries = read_recording(path or SHIPPED)

    def price(self, prompt: int, reply: int) -> float:
        return 0

    def __call__(self, request: Request) -> Reply:
        entry = self.entries.get(key_of(request))
        if tape := os.environ.get("AGENTKIT_RECORD_TO"):  # set by `python -m authoring.record`
            entry = self.entries[key_of(request)] = record(request, Path(tape), entry)
        if entry is None:
            detail = "No reply was recorded for this exact request and seed."
            raise ModelError(Stop("blocked", detail, "Use the practice model or a live one."))
        reply: Reply = decode(Reply, entry["reply"])
        return replace(reply, source="recorded", model=f"{entry['model']}, {entry['date']}", cost=0)


def record(request: Request, tape: Path, old: dict[str, Any] | None) -> dict[str, Any]:
    """Put this request's reply on the tape, asking the live model unless an old one may stay."""
    entry = read_recording(tape).get(key_of(request))
    if entry is None:
        entry = old if os.environ.get("AGENTKIT_RECORD_KEEP") else None
        if entry is None:
            model = Live(os.environ["AGENTKIT_RECORD_WITH"], "", TEMPERATURE)
            reply = encode(model(request))
            entry = {"model": model.name.rpartition("/")[2], "temperature": TEMPERATURE}
            entry |= {"date": date.today().isoformat(), "request": encode(request), "reply": reply}
        with tape.open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(entry) + "\n")
    return entry
