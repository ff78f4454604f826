"""What a journal says so far. The same reading serves a live run and a resumed one."""

from dataclasses import dataclass, field

from agentkit.core import Evidence, Expected, PytestRun
from agentkit.execution import read_report
from agentkit.harness.journal import Record
from agentkit.wire import decode

Outcome = tuple[frozenset[str], frozenset[str]]  # passed, failed


@dataclass
class Facts:
    revision: str = ""
    expected: Expected = field(default_factory=Expected)
    evidence: Evidence | None = None
    by_revision: dict[str, Evidence] = field(default_factory=dict)
    undo: dict[str, bytes | None] = field(default_factory=dict)  # each patched file, as it was
    approved: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)
    outcomes: dict[str, set[Outcome]] = field(default_factory=dict)  # by revision and conditions

    def absorb(self, record: Record) -> None:
        self.revision = record.get("revision", self.revision)
        if record["type"] != "result":
            return
        if "expected" in record:
            self.expected = decode(Expected, record["expected"])
        if "before" in record:
            self.undo[record["path"]] = decode(bytes | None, record["before"])
        if record.get("asked"):
            (self.approved if record["result"] else self.denied).add(record["path"])
        if record["action"] == "brief":
            self.evidence = read_report(decode(PytestRun, record["result"]["run"]))
        if record["action"] == "run_tests":
            self.evidence = read_report(decode(PytestRun, record["result"]))
            self.by_revision[self.evidence.revision] = self.evidence
            if not self.expected.missing:
                outcome = frozenset(self.evidence.passed), frozenset(self.evidence.failed)
                self.outcomes.setdefault(record["conditions"], set()).add(outcome)


def facts_of(records: list[Record]) -> Facts:
    facts = Facts()
    for record in records:
        facts.absorb(record)
    return facts
