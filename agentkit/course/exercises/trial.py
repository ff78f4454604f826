"""Calls a learner's function, and turns whatever happens into feedback."""

import dataclasses
import linecache
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any, NoReturn, Protocol

from agentkit.course.exercises.exercise import load
from agentkit.remote.pipe import load_answer
from agentkit.serialise import encode

MOST_LINES = 100_000  # executed in one call; no honest answer comes near


@dataclass(frozen=True)
class Feedback:
    id: str
    status: str  # "passed", "failed" or "not_attempted"
    why: str = ""
    call: str = ""
    expected: str = ""
    yours: str = ""
    line: str = ""
    printed: str = ""
    cases: int = 0
    endless: bool = False  # it was stopped at a limit


class Told(Protocol):
    """Feedback that has reached the notebook, in case the check goes no further. A list will do."""

    def append(self, feedback: Feedback) -> None: ...


class Wrong(BaseException):
    """Carries (why, expected, yours). A learner's `except Exception` cannot swallow it."""


class Words(str):
    """A description of a value, shown as it is."""

    def __repr__(self) -> str:
        return str(self)


def brief(value: object, indent: str = "") -> str:
    """A repr without the defaults, with a long list's items on lines of their own."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        shown = [
            ("" if f.default is dataclasses.MISSING else f"{f.name}=") + brief(item, indent)
            for f in dataclasses.fields(value)
            if (item := getattr(value, f.name)) != f.default and item != {}
        ]
        return f"{type(value).__name__}({', '.join(shown)})"
    if isinstance(value, list | tuple):
        items = [brief(item, indent + " ") for item in value[:12]]
        if len(value) > 12:
            items.append("...")
        inside = (", " if sum(map(len, items)) < 60 else f",\n{indent} ").join(items)
        if isinstance(value, list):
            return f"[{inside}]"
        return f"({inside},)" if len(items) == 1 else f"({inside})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {brief(item)}" for key, item in value.items()) + "}"
    text = getattr(value, "__name__", "") if callable(value) else repr(value)
    return text if len(text) < 420 else f"{text[:250]} ... {text[-150:]}"


class Trial:
    def __init__(self, name: str, told: Told) -> None:
        self.name, self.file, self.told = name, f"<your {name}>", told
        self.function: Callable[..., Any] = print
        self.call, self.line, self.cases, self.lines_run = "", 0, 0, 0
        self.got: object = None
        self.endless = False

    def __call__(
        self, *args: object, raising: str = "", may_raise: type[Exception] | None = None
    ) -> Any:
        """Call the learner's function. `raising` is the lesson to draw if it raises."""
        shown, before = [brief(arg, "  ") for arg in args], repr(args)
        long = sum(map(len, shown)) > 70
        inside = "\n  " + ",\n  ".join(shown) + "\n" if long else ", ".join(shown)
        self.call, self.cases = f"{self.name}({inside})", self.cases + 1
        self.told.append(self.feedback("Your code ended the check before it finished."))
        self.got = self.watch(lambda: self.function(*args), raising, may_raise)
        if repr(args) != before:
            why = "Your function changed an argument. Its caller still needs the original."
            raise Wrong(why, "the arguments, unchanged", brief(list(args)))
        return self.got

    def watch(
        self, run: Callable[[], Any], raising: str, may_raise: type[Exception] | None = None
    ) -> Any:
        self.lines_run = 0
        sys.settrace(self.trace)
        try:
            return run()
        except (Exception, SystemExit) as error:
            sys.settrace(None)
            if may_raise and isinstance(error, may_raise):
                return error
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if f.filename == self.file
            ]
            if isinstance(error, RecursionError):  # the last frame never got past its `def`
                frames = frames[:-1] or frames
            self.line = (frames[-1].lineno if frames else getattr(error, "lineno", 0)) or 0
            if isinstance(error, NameError):
                raising = "A cell is checked alone, so its imports and helpers must be in it."
            said = error.msg if isinstance(error, SyntaxError) else str(error)[:300]
            why = f"Your code raised {type(error).__name__}. {raising}".strip()
            raise Wrong(why, "no exception", f"{type(error).__name__}: {said}") from None
        finally:
            sys.settrace(None)

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename != self.file:
            return None
        self.line = frame.f_lineno
        self.lines_run += event == "line"
        if self.lines_run > MOST_LINES:
            self.stop_endless(f"{self.name} was stopped after running {MOST_LINES:,} lines.")
        return self.trace

    def stop_endless(self, how: str) -> NoReturn:
        self.endless = True
        raise Wrong(f"Endless loop: {how}", "it returns", "it was still running")

    def fail(self, why: str, expected: object, yours: object = ...) -> NoReturn:
        if self.got is None and yours is ... and expected is not None:
            why = f"Your function returned None. Is a `return` missing? {why}"
        raise Wrong(why, brief(expected), brief(self.got if yours is ... else yours))

    def same(self, yours: object, expected: object, why: str) -> None:
        """A list and a tuple with the same items are the same answer."""
        if encode(yours) != encode(expected) or kinds(yours) != kinds(expected):
            self.fail(why, expected, ... if yours is self.got else yours)

    def require(self, holds: object, why: str, expected: str, yours: object = ...) -> None:
        if not holds:
            self.fail(why, Words(expected), yours)

    def returns(self, kind: type, expected: str) -> None:
        self.require(isinstance(self.got, kind), "The result is not of the right type.", expected)

    def feedback(self, why: str, expected: str = "", yours: str = "") -> Feedback:
        text = linecache.getline(self.file, self.line).strip()
        line = f"line {self.line}: {text}" if text and yours else ""
        return Feedback(
            self.name, "failed", why, self.call, expected, yours, line, endless=self.endless
        )


def kinds(value: object) -> object:
    if isinstance(value, list | tuple):
        return [kinds(item) for item in value]
    return type(value).__name__ if dataclasses.is_dataclass(value) else None


def judge(part: str, name: str, source: str, told: Told) -> Feedback:
    trial = Trial(name, told)
    check = load(part, name).check
    try:
        names = trial.watch(lambda: load_answer(name, source), "The cell itself did not run.")
        if not callable(names.get(name)):
            return Feedback(name, "failed", f"The cell must define a function called {name}.")
        trial.function = names[name]
        check(trial)
    except Wrong as wrong:
        return trial.feedback(*wrong.args)
    except Exception:  # the check tripped over what it was given back
        why = "The result is not of the shape that the statement describes."
        return trial.feedback(why, "see the example in the statement", brief(trial.got))
    return Feedback(name, "passed", cases=trial.cases)


def judge_many(jobs: list[list[str]], told: Told) -> None:
    """Each job is what `judge` takes. Only the answers that pass are reported."""
    for part, name, source in jobs:
        if judge(part, name, source, []).status == "passed":
            told.append(Feedback(name, "passed"))
