"""trace.jsonl: one JSON record a line, only ever appended to. docs/formats.md describes it."""

import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from agentkit.core import InputError
from agentkit.files import write_whole
from agentkit.harness.packing import whole
from agentkit.redaction import redact

FORMAT, VERSION = "agentkit-trace", 2
LARGEST = 500 << 20
Record = dict[str, Any]
Watcher = Callable[[Record], None]


class Journal:
    def __init__(self, path: Path, watch: Watcher | None = None) -> None:
        self.path, self.watch = path, watch
        self.records: list[Record] = []
        self.torn = ""  # the start of a record that a crash cut short
        self.whole_bytes: int | None = None
        # By key: each request as it was sent, and as a watcher is shown it.
        self.requests: dict[str, list[Record]] = {}
        self.shown: dict[str, list[Record]] = {}

    @property
    def packs(self) -> bool:
        """A version 1 trace holds whole requests, and is continued in the same way."""
        return bool(self.records[0]["version"] >= 2)

    def load(self) -> None:
        if not self.path.is_file():
            raise InputError(f"There is no {self.path}. Give the folder of an earlier run.")
        if self.path.stat().st_size > LARGEST:
            raise InputError(f"{self.path} is over {LARGEST >> 20} MB. Start a new run.")
        data = self.path.read_bytes()
        *lines, torn = data.split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    self.records.append(whole(json.loads(line), self.requests))
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"Line {number} of {self.path} is damaged. Restore the file, or start a new "
                    "run on the workspace folder beside it."
                ) from None
            if len(self.records) == 1:  # now, since a later version's records may look damaged
                self.check_opening()
        self.check_opening()
        self.shown = dict(self.requests)
        if torn:
            self.torn, self.whole_bytes = torn.decode("utf-8", "replace"), len(data) - len(torn)

    def check_opening(self) -> None:
        if not self.records or self.records[0].get("format") != FORMAT:
            raise InputError(f"{self.path} is not an agentkit trace. Give an earlier run's folder.")
        if self.records[0].get("version") not in range(1, VERSION + 1):
            raise InputError(f"{self.path} comes from a newer agentkit. Update yours to open it.")

    def append(self, type: str, **fields: Any) -> Record:
        record = {"type": type, "time": datetime.now(UTC).isoformat(timespec="milliseconds")}
        record |= fields
        text = json.dumps(record)
        if (safe := redact(text, quoted=True)) != text:
            text = json.dumps(json.loads(safe) | {"redacted": True})
        line = text.encode() + b"\n"
        if not self.records:
            write_whole(self.path, line)  # a trace never begins with a torn line
        else:
            if self.whole_bytes is not None:  # the resume record keeps the fragment
                os.truncate(self.path, self.whole_bytes)
                self.whole_bytes = None
            with self.path.open("ab") as file:
                file.write(line)
        self.records.append(record := whole(record, self.requests))
        if self.watch:
            self.watch(whole(json.loads(text), self.shown))
        return record

    def latest(self, *types: str) -> Record:
        return next((r for r in reversed(self.records) if r["type"] in types), {})
