"""A pytest plugin that tells the host of each test as it happens, so that a hang or a crash
loses nothing. Each event is [kind, test, message, traceback]."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

import pytest


def explain(report: Any) -> list[str]:
    """Return a failure's message, which pytest marks with "E", and its traceback."""
    text = report.longreprtext
    blocks = re.findall(r"(?:^E(?: .*)?\n?)+", text, re.MULTILINE)
    lines = [line[1:].strip() for line in blocks[-1].splitlines()] if blocks else [text]
    return ["\n".join(line for line in lines if line)[:2000], text[-8000:]]


class Reporter:
    def __init__(self, send: Callable[[str], str]) -> None:
        self.send = send
        self.collected: list[str] = []
        self.marked: set[str] = set()
        self.reports: list[Any] = []

    def tell(self, *events: list[str]) -> None:
        self.send(json.dumps(events))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Iterator[None]:
        self.tell(["started", "conftest.py"])
        outcome: Any = yield
        if not outcome.excinfo:
            self.tell(["loaded", "conftest.py"])
            return
        error = outcome.excinfo[1].__cause__ or outcome.excinfo[1]
        where = f"\n{os.path.relpath(error.filename)}" if getattr(error, "filename", "") else ""
        self.tell(["failed", "conftest.py", f"{type(error).__name__}: {error}", where])

    def pytest_collectstart(self, collector: Any) -> None:
        if isinstance(collector, pytest.Module):
            self.tell(["started", collector.nodeid])

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.tell(["failed", report.nodeid, *explain(report)])
        elif report.skipped:
            self.tell(["skipped", report.nodeid, str(report.longrepr[2])])
        else:
            self.tell(["loaded", report.nodeid])

    def pytest_itemcollected(self, item: Any) -> None:
        self.collected.append(item.nodeid)
        marks = {mark.name for mark in item.iter_markers()}
        owners = [getattr(item, name, None) for name in ("function", "cls")]
        if marks & {"skip", "skipif", "xfail"} or any(
            getattr(owner, "__unittest_skip__", False) for owner in owners
        ):
            self.marked.add(item.nodeid)

    def pytest_collection_finish(self, session: Any) -> None:
        self.tell(*(["collected", test] for test in self.collected))
        self.tell(*(["selected", item.nodeid] for item in session.items))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.reports = []
        self.tell(["started", nodeid])

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        """One outcome for set-up, call, subtests and teardown together: the worst."""
        failed = [report for report in self.reports if report.failed]
        if failed:
            self.tell(["failed", nodeid, *explain(failed[0])])
        elif any(report.skipped for report in self.reports):
            self.tell(["skipped", nodeid, "marked" if nodeid in self.marked else "at run time"])
        elif any(report.when == "call" for report in self.reports):
            self.tell(["passed", nodeid])
