"""Does each step once. A step's intent is journalled before it, and its result after.

To resume, the agent starts again from the top, and each finished step answers from the journal.
"""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from agentkit.core import Spent
from agentkit.harness.journal import Journal, Record
from agentkit.harness.meter import Meter
from agentkit.wire import encode


class Diverged(BaseException):
    """The agent no longer takes the steps in its journal, as after an update or a new window."""


def digest(*things: object) -> str:
    return hashlib.sha256(json.dumps(encode(things)).encode()).hexdigest()[:12]


def this_leg(records: list[Record]) -> list[Record]:
    """The records since the agent last started afresh."""
    return records[max(i for i, record in enumerate(records) if record.get("afresh")) :]


class Steps:
    def __init__(self, journal: Journal, meter: Meter) -> None:
        self.journal, self.meter = journal, meter
        self.leg = sum(bool(record.get("afresh")) for record in journal.records)
        self.count = 0
        records = this_leg(journal.records)
        # A usable baseline is a fact about a revision, so it outlives its leg.
        self.results = {r["key"]: r for r in journal.records if r.get("reusable")}
        self.results |= {r["key"]: r for r in records if r["type"] in ("result", "note")}
        self.intents = {r["key"]: r for r in records if r["type"] == "intent"}
        numbers = [key.split(".")[1] for key in self.results if key.startswith(f"{self.leg}.")]
        self.finished = max(map(int, numbers), default=0)

    @property
    def replaying(self) -> bool:
        return self.count < self.finished

    def next_key(self, action: str, args: Record) -> str:
        """The idempotency key: where we are in the run, and what is being asked."""
        key = f"{self.leg}.{self.count + 1}.{digest(action, args)}"
        if self.replaying and key not in self.results:
            raise Diverged
        return key

    def once(
        self,
        action: str,
        args: Record,
        cost: Spent,
        perform: Callable[[Record], Record],
        plan: Callable[[], Record] = dict,
        key: str = "",
    ) -> Record:
        """Return the step's result record. `plan` adds to its intent what a retry must know."""
        numbered, key = not key, key or self.next_key(action, args)
        if key not in self.results:
            self.meter.allow(cost)
            if key in self.intents:
                intent = self.intents[key] | {"interrupted": True}
            else:
                intent = self.write("intent", key=key, action=action, args=encode(args), **plan())
            outcome = perform(intent)
            self.meter.charge(cost)
            self.results[key] = self.write("result", key=key, action=action, **outcome)
        self.count += numbered
        return self.results[key]

    def note(self, kind: str, text: str, first: Callable[[], None]) -> None:
        key = self.next_key("note", {"kind": kind, "text": text})
        if key not in self.results:
            self.meter.allow(Spent())
            first()
            self.write("note", key=key, kind=kind, text=text)
        self.count += 1

    def write(self, type: str, **fields: Any) -> Record:
        return self.journal.append(type, **encode(fields), ledger=encode(self.meter.ledger))
