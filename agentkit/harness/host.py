"""The harness. It checks policy, budget and evidence for itself, whatever the parts decide."""

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from agentkit.core import (
    Brief,
    Expected,
    Halt,
    Killed,
    Message,
    Model,
    Output,
    PytestRun,
    Reply,
    Request,
    Spent,
    Stop,
    Task,
    Tool,
    size,
)
from agentkit.execution import authorise_edit, read_report
from agentkit.files import revision_of, to_bytes
from agentkit.harness import asking, baseline
from agentkit.harness.facts import facts_of
from agentkit.harness.journal import Record
from agentkit.harness.packing import Packed, pack
from agentkit.harness.policy import normal, why_protected
from agentkit.harness.steps import Steps, digest
from agentkit.harness.survey import survey
from agentkit.harness.workspace import Workspace, readable, search
from agentkit.sandbox import Box
from agentkit.stopping import classify
from agentkit.wire import decode

Approver = Callable[[str], bool]  # may the agent edit this path?
RESEARCH = Spent(actions=1, research=1)
EXECUTION = Spent(actions=1, executions=1)
TEST_RUN = replace(EXECUTION, test_runs=1)
MOST_REFUSALS = 3
LARGEST_WRITE = 1_000_000


def selection(task: Task) -> list[str]:
    return [*task.tests, *(["-k", task.select] if task.select else [])]


class Host:
    def __init__(
        self,
        task: Task,
        model: Model,
        box: Box,
        workspace: Workspace,
        steps: Steps,
        seed: int,
        approve: Approver | None,
    ) -> None:
        self.task, self.model, self.box, self.workspace = task, model, box, workspace
        self.steps, self.meter, self.seed, self.approve = steps, steps.meter, seed, approve
        self.facts = facts_of(steps.journal.records)
        self.refusals = 0
        records = steps.journal.records
        self.replies = sum(r["type"] == "result" and r["action"] == "ask" for r in records)
        self.asked = Packed()  # the latest request

    def step(self, action: str, args: Record, cost: Spent, *how: Any, **more: Any) -> Record:
        record = self.steps.once(action, args, cost, *how, **more)
        self.facts.absorb(record)
        return record

    def expected(self) -> Expected:
        return self.facts.expected

    def revision(self) -> str:
        return self.facts.revision

    def spent(self) -> Spent:
        return Spent() if self.steps.replaying else self.meter.spent  # a replayed step is free

    def note(self, kind: str, text: str) -> None:
        count = (lambda: self.meter.failed(digest(text))) if kind == "error" else lambda: None
        self.steps.note(kind, text[:2000], count)

    def ask(self, messages: tuple[Message, ...], tools: tuple[Tool, ...], why: str) -> Reply:
        # Each reply has a seed of its own, or asking again would only repeat the answer.
        seed, journal = self.seed * 1000 + self.replies, self.steps.journal
        request = Request(messages, tools, seed, self.meter.budget.longest_reply)
        packed = pack(tuple(messages), self.asked)
        prompt = packed.tokens + (size(Message("system", repr(tools))) if tools else 0)

        def perform(intent: Record) -> Record:
            if intent.get("interrupted") and intent["key"] == journal.records[-2].get("key"):
                asking.charge_lost_call(self.model, prompt, self.meter)  # killed while waiting
            retrying = lambda text: self.steps.write("retry", text=text)  # noqa: E731
            reply = asking.ask(self.model, request, prompt, self.meter, retrying)
            self.replies += 1
            return {"why": why, "result": reply}

        args = packed.args | {"tools": tools, "why": why}
        record = self.step("ask", args, Spent(), perform, lambda: {"seed": seed})
        if journal.packs:
            self.asked = replace(packed, key=record["key"])
        reply: Reply = decode(Reply, record["result"])
        return reply

    # Reading

    def look(self, action: str, args: Record, find: Callable[[dict[str, bytes]], str]) -> str:
        record = self.step(
            action, args, RESEARCH, lambda _: {"result": find(self.workspace.files())}
        )
        return str(record["result"])

    def list_files(self) -> str:
        return self.look("list_files", {}, "\n".join)

    def search(self, pattern: str) -> str:
        return self.look("search", {"pattern": pattern}, lambda files: search(files, pattern))

    def read_file(self, path: str) -> str:
        def read(files: dict[str, bytes]) -> str:
            if normal(path) not in files:
                return f"Error: there is no file {path}. list_files shows what there is."
            text = readable(files[normal(path)][:LARGEST_WRITE])
            return f"Error: {path} is not text." if text is None else text

        return self.look("read_file", {"path": path}, read)

    # Writing

    def protected(self, path: str) -> str | None:
        evidence = self.facts.evidence
        return why_protected(path, [*self.task.tests, *(evidence.collected if evidence else ())])

    def appeal(self, path: str, refusal: str) -> bool:
        """Ask a person about a file outside the agreed ones. A refusal repeated ends the run."""
        path = normal(path)
        known = path in self.facts.approved | self.facts.denied
        asks = bool(self.approve) and not self.protected(path) and not known

        def perform(_: Record) -> Record:
            allowed = self.approve(path) if self.approve and asks else path in self.facts.approved
            if not allowed:
                self.meter.failed(digest(refusal))
            return {"result": bool(allowed), "path": path, "asked": asks}

        if self.step("appeal", {"path": path}, Spent(approvals=int(asks)), perform)["result"]:
            return True
        self.refusals += 1
        if self.refusals >= MOST_REFUSALS:
            detail = (
                f"{self.refusals} edits were refused. The last: {self.protected(path) or refusal}"
            )
            # No option makes a test editable, so the usual advice would be no use.
            cure = "If that file is wrong, change it yourself. If not, restate the task."
            raise Halt(Stop("policy_denied", detail, cure if self.protected(path) else ""))
        return False

    def write_file(self, path: str, content: str) -> str:
        refusal = authorise_edit(path, [*self.task.editable, *self.facts.approved])
        if refusal and not self.appeal(path, refusal):
            return f"Refused: {refusal}"
        path = normal(path)
        old = self.workspace.files().get(path)
        if len(content) > LARGEST_WRITE:
            return f"Error: a file may hold at most {LARGEST_WRITE} characters."
        if re.search(r"\n\[\d+ characters cut\]\n", content):
            return "Error: this content has a gap where an observation was cut short."
        try:
            new = to_bytes(content, like=old or b"")
        except UnicodeError as error:
            return f"Error: {path} cannot hold that text in its encoding ({error})."
        cost = Spent(actions=1, patches=1, files=int(path not in self.facts.undo))
        self.change("write_file", {"path": path, "content": content}, cost, new)
        return f"Wrote {path}"

    def roll_back(self, path: str) -> None:
        if path in self.facts.undo:
            self.change("roll_back", {"path": path}, Spent(), self.facts.undo[path])

    def change(self, action: str, args: Record, cost: Spent, content: bytes | None) -> None:
        path = args["path"]

        def plan() -> Record:
            files = self.workspace.files()
            before = files.pop(path, None)
            after = revision_of(files if content is None else files | {path: content})
            return {"before": before, "after": after}

        def perform(intent: Record) -> Record:
            self.workspace.put(path, content)  # safe to repeat: the same bytes again
            undo = {"before": intent["before"]} if action == "write_file" else {}
            return {"path": path, "revision": intent["after"], **undo}

        self.step(action, args, cost, perform, plan)

    # Running

    def launch(self, code: str, timeout: float) -> Output:
        def perform(intent: Record) -> Record:
            if intent.get("interrupted") and not self.box.isolated:  # it may have had effects
                lost = b"Interrupted with an unknown result, and not run again."
                return {"result": Output(b"", lost, None), "limit": "crash"}
            allowed = self.meter.timeout(min(timeout, self.meter.budget.tool_seconds))
            try:
                output, limit = self.box.launch(code, allowed, self.workspace.files()), ""
            except Killed as killed:
                output, limit = killed.output, killed.limit
            if output.exit_code != 0:
                self.meter.failed(digest(output.stderr, limit))
            return {"result": output, "limit": limit}

        record = self.step("run_code", {"code": code}, EXECUTION, perform)
        output: Output = decode(Output, record["result"])
        if record["limit"]:
            raise Killed(record["limit"], output)
        return output

    def run_tests(self) -> PytestRun:
        return self.test("", self.workspace.files())

    def test(self, role: str, files: dict[str, bytes], seconds: float | None = None) -> PytestRun:
        """Run the tests. The harness's own opening runs have a role; the agent's have none."""
        task, budget = self.task, self.meter.budget
        args, seconds = selection(task), min(seconds or budget.tool_seconds, budget.tool_seconds)
        where = getattr(self.box, "python", self.box.label)
        conditions = digest(revision_of(files), args, where, seconds)

        def perform(_: Record) -> Record:
            timeout = self.meter.timeout(seconds)
            run = self.box.run_pytest(files, args, timeout)
            if run.execution.limit == "time" and timeout < seconds:
                self.meter.allow(Spent())  # the deadline ended it, which says nothing of the code
            evidence = read_report(run)
            if role == "baseline":
                expected = baseline.expectation(run, task, files, self.box.isolated)
            else:
                expected = baseline.widen(self.facts.expected, run)
            verdict = classify(evidence, expected)
            if (
                role
                or verdict == "usable_pass"
                or len(evidence.passed) > self.meter.ledger.most_passed
            ):
                self.meter.progressed(len(evidence.passed))
            else:
                self.meter.failed(digest([(f.test, f.message) for f in evidence.failures]))
            tests = {
                k: v
                for k, v in asdict(evidence).items()
                if isinstance(v, tuple) and k != "failures"
            }
            return {
                "result": run,
                "role": role,
                "verdict": verdict,
                "tests": tests | {"executed": evidence.executed, "failed": evidence.failed},
                "expected": expected,
                "conditions": conditions,
                "reusable": role in ("baseline", "again") and verdict != "blocked",
                **({} if role else {"revision": run.revision}),
            }

        key = role and f"{role}-{digest(conditions, task.editable)}"
        record = self.step("run_tests", {"role": role}, TEST_RUN, perform, key=key)
        self.judge(record)
        run: PytestRun = decode(PytestRun, record["result"])
        return run

    def judge(self, record: Record) -> None:
        """End the run if these tests can never show that the work is done."""
        if record["verdict"] == "blocked":
            why = self.facts.expected.missing or "No tests are selected. Correct -k or --tests."
            detail, _, cure = why.rpartition(". ")
            raise Halt(Stop("blocked", f"{detail}.", f"{cure} Then resume, or run again."))
        if len(outcomes := self.facts.outcomes[record["conditions"]]) > 1:
            differing = {t for a in outcomes for b in outcomes for i in (0, 1) for t in a[i] ^ b[i]}
            detail = (
                f"Flaky: one revision gave differing results for {', '.join(sorted(differing))}."
            )
            raise Halt(Stop("blocked", detail, "Make that test stable, or leave it out with -k."))

    def brief(self) -> Brief:
        """Run the tests as they were before any edit, then describe the project as it is."""

        def perform(_: Record) -> Record:
            files, original = self.workspace.files(), self.workspace.original()
            unedited = {p: c for p, c in files.items() if p not in self.facts.undo}
            unedited |= {p: original[p] for p in self.facts.undo if p in original}
            run = self.test("baseline", unedited)
            # A failure that does not repeat would make any later pass meaningless.
            limit = self.meter.budget.test_runs
            if (
                read_report(run).failures
                and not run.execution.limit
                and (limit is None or limit >= 5)
            ):
                self.test("again", unedited)
            if files != unedited:
                run = self.test("resumed", files)
            brief = survey(self.task, files, run)
            return {"result": brief, "revision": run.revision, "expected": self.facts.expected}

        brief: Brief = decode(Brief, self.step("brief", {}, Spent(), perform)["result"])
        return brief
