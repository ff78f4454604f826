"""The study's recording. Every reply goes through it, which is also how a study resumes."""

import json
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

from agentkit.core import InputError, Model, ModelError, Reply, Request
from agentkit.files import write_whole
from agentkit.harness.asking import ATTEMPTS, LONGEST_WAIT, within
from agentkit.models import describe
from agentkit.models.recorded import HEADER, key_of, read_recording
from agentkit.wire import decode, encode

CALL_SECONDS = 900


class Unanswered(BaseException):
    """No reply is to be had. Not an Exception, or the agent would take it for its own failure."""


class Tape:
    """Answers from the recording at `path`. What that lacks, `live` is asked, and it is added."""

    def __init__(self, path: Path, live: Model | None = None) -> None:
        self.path, self.live = path, live
        if live:
            mend(path)
        self.entries = read_recording(path)

    def __call__(self, request: Request) -> Reply:
        key = key_of(request)
        if key not in self.entries:
            if self.live is None:
                raise Unanswered("No reply was recorded for one of its requests.")
            request = replace(request, timeout=CALL_SECONDS)
            reply = insist(self.live, request)
            entry = {**identity(self.live), "date": date.today().isoformat()}
            entry |= {"request": encode(request), "reply": encode(reply)}
            with self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps(entry) + "\n")
            self.entries[key] = entry
        recorded: Reply = decode(Reply, self.entries[key]["reply"])
        return recorded


def identity(model: Model) -> dict[str, object]:
    about = describe(model)
    return {"model": about["model"].rpartition("/")[2], "temperature": about["temperature"]}


def mend(path: Path) -> None:
    if not path.exists():
        write_whole(path, json.dumps(HEADER).encode() + b"\n")


def insist(model: Model, request: Request, attempt: int = 1) -> Reply:
    """Retry here, where a provider's bad moment costs no arm any of its calls."""
    try:
        return within(model, request)
    except ModelError as error:
        if error.retry_after is None or error.retry_after > LONGEST_WAIT or attempt == ATTEMPTS:
            raise Unanswered(error.stop.detail) from None
        time.sleep(max(error.retry_after, 0.5 * attempt))
    return insist(model, request, attempt + 1)
