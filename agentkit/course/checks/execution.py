"""Checks for lesson 4."""

import re

from agentkit.core import Event, Evidence, Execution, Killed, Output, PytestRun
from agentkit.course.checks.trial import Trial, brief


def run_with_timeout(t: Trial) -> None:
    def attempt(output: Output, limit: str, expected: Execution, why: str) -> None:
        calls = []

        def runner(code: str, timeout: float) -> Output:
            calls.append((code, timeout))
            if limit:
                raise Killed(limit, output)
            return output

        ending = (
            f"raises Killed({limit!r}, {brief(output)})" if limit else f"returns {brief(output)}"
        )
        runner.__name__ = f"<a runner that {ending}>"
        t.same(t(runner, "go()", 2.5, raising=why), expected, why)
        t.same(calls, [("go()", 2.5)], "Call the runner once, with the code and the timeout.")

    attempt(Output("café\n".encode()), "", Execution("café\n"), "Decode the bytes as UTF-8.")
    attempt(
        Output(b"a", b"b", 3), "", Execution("a", "b", 3), "Keep both streams and the exit code."
    )
    attempt(
        Output(b"", b"", None),
        "time",
        Execution("", "", None, "time"),
        "A timeout is a result to report, not an exception.",
    )
    attempt(
        Output(b"row 1", b"hm", None),
        "memory",
        Execution("row 1", "hm", None, "memory"),
        "Keep what it printed before it was killed, and which limit it hit.",
    )
    attempt(
        Output(b"caf\xe9", b"\xff", 1),
        "",
        Execution("caf\ufffd", "\ufffd", 1),
        "Output need not be UTF-8. Replace the bad bytes with \ufffd, so that the model sees something was there.",
    )


def observe(t: Trial) -> None:
    got = t(Execution("2 rows\n", "KeyError: 'name'\n", 7))
    t.returns(str, "one string")
    t.require("7" in got, "Say how it ended.", "text that includes the exit code, 7")
    t.require(
        "KeyError: 'name'" in got, "The traceback is on stderr.", "text that includes the KeyError"
    )
    t.require(
        "2 rows" in got,
        "Include stdout even on failure: pytest reports there.",
        "text that includes '2 rows'",
    )
    low = got.lower()
    out, err = re.search("stdout|standard out", low), re.search("stderr|standard err", low)
    labelled = (
        out and err and (out.start() < err.start()) == (low.index("2 rows") < low.index("keyerror"))
    )
    t.require(
        labelled,
        "Put the right label on each stream, so that the model can tell them apart.",
        "'stdout' by '2 rows', and 'stderr' by the KeyError",
    )
    got = t(Execution("FAILED test_a", "", 1))
    t.require(
        "FAILED test_a" in got,
        "pytest writes its failures to stdout.",
        "text that includes 'FAILED test_a'",
    )
    for limit in ("time", "memory"):
        got = t(Execution("row 1", "", None, limit))
        t.require(
            limit in got.lower(),
            "Name the limit that ended the run.",
            f"text that includes {limit!r}",
        )
        t.require(
            "row 1" in got, "What it printed shows how far it got.", "text that includes 'row 1'"
        )
        t.require(
            "None" not in got, "A killed run has no exit code, so do not report one.", "no 'None'"
        )
    got = t(Execution("", "", 0))
    silent = re.search(r"\bno\b|nothing|empty|silent|without", got, re.IGNORECASE)
    t.require(
        "0" in got and silent,
        "Silence is a finding. Say so in words.",
        "the exit code, and words such as 'no output'",
    )


def clip(t: Trial) -> None:
    t.same(t("short", 80), "short", "Text that fits is left alone.")
    t.same(t("x" * 100, 100), "x" * 100, "Text of exactly `limit` characters fits.")
    for count, limit in [(300, 200), (81, 80), (100_000, 300)]:
        got = t("S" + "~" * (count - 9) + "KeyError", limit)
        t.returns(str, "a string")
        t.require(
            got.endswith("KeyError"),
            "The end matters most: a traceback finishes with the error.",
            "text that ends with 'KeyError'",
        )
        t.require(got.startswith("S"), "Keep the start too.", "text that starts as the input does")
        t.require(
            len(got) <= limit,
            "The notice counts towards the limit. (Shown: the length.)",
            f"at most {limit}",
            len(got),
        )
        kept = got.count("~") + 9
        t.require(
            kept >= limit - 60,
            "Use the room that you have. (Shown: characters kept.)",
            f"at least {limit - 60}",
            kept,
        )
        t.require(
            str(count - kept) in re.findall(r"\d+", got.replace(",", "")),
            f"You kept {kept} of {count} characters. Say how many were cut.",
            f"a notice that includes {count - kept}",
        )


def authorise_edit(t: Trial) -> None:
    editable = ["parser.py", "shop/menu.py"]
    for path, why in [
        ("parser.py", "This file is editable."),
        ("./shop//menu.py", "This is another way to write an editable file."),
        ("shop\\menu.py", "A model may write a path as Windows does."),
        ("shop/../parser.py", "This comes to parser.py."),
    ]:
        t.same(t(path, editable), None, why)
    for path, why in [
        ("test_parser.py", "Its name ends like an editable file's, but it is the test."),
        ("../parser.py", "`../` leads out of the project."),
        ("/parser.py", "An absolute path is not in the project."),
        (
            "shop/menu.py/../../conftest.py",
            "It starts like an editable file, and ends somewhere else.",
        ),
        ("PARSER.py", "On most systems this is another file."),
        ("other/parser.py", "The same name in another folder is another file."),
        ("", "An empty path is no file."),
    ]:
        got = t(path, editable)
        if not (isinstance(got, str) and got):
            t.require(False, why, "a refusal, as a string", got)
        t.require(
            all(file in got for file in editable),
            "Tell the model which files it may edit.",
            "a refusal that lists them",
        )


def read_report(t: Trial) -> None:
    def read(report: str, exit_code: int | None, limit: str = "") -> Evidence:
        events = [Event(*line.split()) for line in report.split(", ") if line]
        t(PytestRun("pytest", "r1", Execution("out ", "err", exit_code, limit), tuple(events)))
        t.returns(Evidence, "an Evidence")
        assert isinstance(t.got, Evidence)
        return t.got

    got = read("collected a, collected b, selected a, started a, passed a", 0)
    t.same(
        got,
        Evidence("pytest", "r1", 0, "out err", ("a", "b"), ("a",), ("a",)),
        "Copy the run's details, and sort the tests by their events.",
    )
    got = read("selected a, selected b, started a, failed a KeyError, started b, skipped b", 1)
    t.same(
        got.failures,
        (Event("failed", "a", "KeyError"),),
        "Keep each failed event whole, and add none for b: a skip is an ending. (Shown: failures.)",
    )
    t.same(got.skipped, ("b",), "List the skipped tests. (Shown: skipped.)")
    got = read("selected a, started a, skipped a", 0)
    t.same(
        got.passed, (), "The exit code is 0, yet nothing passed. Go by the events. (Shown: passed.)"
    )
    for exit_code, limit in [(None, "time"), (0, "")]:
        got = read(
            "selected a, selected b, selected c, started a, passed a, started b", exit_code, limit
        )
        t.same(got.passed, ("a",), "Only a `passed` event is a pass. (Shown: passed.)")
        t.same(
            got.failed,
            ("b",),
            "b started and never ended, so it failed; c never started. (Shown: the failures' tests.)",
        )
        t.require(
            got.failures[0].message, "Give that failure a message for the model.", "a message", ""
        )
