"""Checks for lesson 3."""

from dataclasses import replace

from agentkit.core import Context, Contract, Reply, Step
from agentkit.course.checks.trial import Trial, Words


def write_contract(t: Trial) -> None:
    for text, name, parameters, why in [
        (
            "`parse_rows(path) -> list[dict]` reads it",
            "parse_rows",
            ("path",),
            "Read the parameter's name. One parameter is a tuple of one.",
        ),
        (
            "Write sort_rows(rows, column).",
            "sort_rows",
            ("rows", "column"),
            "Keep the parameters in order, without spaces.",
        ),
        (
            "Like load(path), but save(rows, path)",
            "save",
            ("rows", "path"),
            "Find the signature of the step's own function.",
        ),
        (
            "Unlike unpack(box), pack(items) fills it",
            "pack",
            ("items",),
            "Match the whole name: `unpack` is not `pack`.",
        ),
        (
            "cut(text: str, limit: int = 80)",
            "cut",
            ("text", "limit"),
            "Keep only the names, without types or defaults.",
        ),
        (
            "merge(a: dict[str, int], b)",
            "merge",
            ("a", "b"),
            "A comma can be part of a type. `ast` knows which commas count.",
        ),
        (
            "Fix parse_rows, please",
            "parse_rows",
            None,
            "With no signature, the parameters are None.",
        ),
        (
            "Fix parse_rows() for me",
            "parse_rows",
            None,
            "People write `name()` to mean just the name, so its parameters are None.",
        ),
        ("Write total(of all the rows)", "total", None, "This is prose, not a signature."),
    ]:
        t.same(t(Step(1, text, ("a.py",), name), [], raising=why), Contract(name, parameters), why)
    got = t(Step(1, "f(x)", ("a.py",), "f"), ["shop"])
    t.same(got, Contract("f", ("x",), ("shop",)), "Pass on the allowed imports.")


def build_prompt(t: Trial) -> None:
    full = Context(
        "It has load(path).", "a.py holds:\nX = 1", ("It failed:\nKeyError: 'a'", "TypeError: b")
    )
    for subtask, context, contract in [
        ("Add up the prices.", full, Contract("total", ("basket", "currency"), ("shoplib",))),
        ("Greet someone.", Context(), Contract("greet")),
    ]:
        got = t(subtask, context, contract, raising="`contract.parameters` can be None.")
        t.returns(str, "the prompt, as one string")
        facts = [
            (subtask, "the sub-task"),
            (context.tools, "the tools"),
            (context.files, "the files"),
        ]
        facts += [(observation, "every observation") for observation in context.observations]
        facts += [(contract.name, "the function's name")]
        facts += [(name, "each parameter") for name in contract.parameters or ()]
        facts += [(name, "each allowed import") for name in contract.imports]
        for fact, what in facts:
            t.require(
                fact in got,
                f"The model knows only what the prompt says. Include {what}, unchanged.",
                f"text that includes {fact!r}",
            )
        allowed = any(
            words in got.lower() for words in ("standard", "stdlib", "built-in", "builtin")
        )
        t.require(
            allowed,
            "Say that the standard library is allowed.",
            "text that mentions the standard library",
        )
        if context.observations:
            first, second = map(got.index, context.observations)
            t.require(
                first < second,
                "Keep the observations in order, oldest first.",
                "the KeyError before the TypeError",
            )
        t.require(
            "(None)" not in got,
            "None means that the parameters are open. Do not print it.",
            "no '(None)'",
        )


def pack_prompt(t: Trial) -> None:
    def build(context: Context) -> str:
        return "".join([context.tools, context.files, *context.observations, "task+contract"])

    context = Context("tools ", "files ", ("old ", "middle ", "new "))
    stages = [
        (context, "It fits exactly, so cut nothing."),
        (
            replace(context, observations=("middle ", "new ")),
            "Cut the oldest observation first, and no more than you must.",
        ),
        (
            replace(context, observations=("new ",)),
            "Go on cutting old observations while more than one is left.",
        ),
        (Context("", "files ", ("new ",)), "The tools go next. The newest observation stays."),
        (Context("", "", ("new ",)), "Then the files."),
        (Context(), "The newest observation is the last to go."),
    ]
    for kept, why in stages:
        got = t(build, context, len(build(kept)))
        if isinstance(got, str) and "task+contract" not in got:
            t.fail(
                "The contract was cut. Shrink the context and build again; never slice the prompt.",
                build(kept),
            )
        t.same(got, build(kept), why)
    t.same(
        t(build, Context(files="files "), 13),
        "task+contract",
        "There may be no observations at all.",
    )
    got = t(build, context, 12, may_raise=ValueError)
    why = "Even the bare sub-task and contract do not fit. Say so: do not send a prompt that is too long."
    if not isinstance(got, ValueError):
        t.fail(why, Words("it raises ValueError"))


def extract_code(t: Trial) -> None:
    good, draft = "import os\n\ndef f(x):\n    return x\n", "def f(x):\n    pass\n"
    for text, expected, why in [
        (
            f"Here:\n```python\n{good}```\nEnjoy!",
            good,
            "Return what is inside the fence, and not the fence.",
        ),
        (f"```\n{good}```", good, "A fence need not name a language."),
        (good, good, "With no fence, the whole reply is the candidate."),
        (
            f"```python\n{good}```\nUse it:\n```python\nprint(f(1))\n```",
            good,
            "A later block may be only an example.",
        ),
        (
            f"```sh\npip install x\n```\n```python\n{good}```",
            good,
            "An earlier block may not be the function.",
        ),
        (
            f"```python\n{draft}```\nOops. I meant:\n```python\n{good}```",
            good,
            "When two blocks define it, take the last.",
        ),
        (
            f"<think>\n```python\n{draft}```\nNo good.\n</think>\nI give up.",
            None,
            "Code in a think block is a draft, not the answer.",
        ),
        (
            f"<think>\n```python\n{draft}```\n</think>\n{good}",
            good,
            "Remove the think block before you look for fences.",
        ),
        ("```python\ndef fetch(x):\n    pass\n```", None, "This defines `fetch`, not `f`."),
        (
            "I would def f(x) so:\n```sh\nls\n```",
            None,
            "There is a fenced block, and it does not define `f`. The prose is not code.",
        ),
        ("I am not sure.", None, "There is no code here."),
    ]:
        got = t(Reply(text), "f", raising=why)
        if (got.strip() if isinstance(got, str) else got) != (expected and expected.strip()):
            t.fail(why, expected)
    got = t(Reply("```python\ndef f(x):\n    x += 1\n```", cut_off=True), "f")
    t.same(got, None, "The reply was cut off. Half a function can be valid Python.")


def check_contract(t: Trial) -> None:
    contract, body = Contract("f", ("a", "b"), ("shop",)), "def f(a, b):\n    return a\n"
    for code, why in [
        (body, "This code keeps its contract."),
        (
            f"import os.path\nfrom csv import reader\n{body}",
            "Both imports are in the standard library. Judge `os.path` by `os`.",
        ),
        (f"from shop.text import tidy\n{body}", "The contract allows `shop`."),
        (
            f"from . import a\nfrom .text import b\n{body}",
            "A relative import is the project's own. Its `level` is above 0.",
        ),
        (f"# import pandas\n{body}", "A comment imports nothing. Ask the tree, not the text."),
        (
            "def f(a: int, b=2):\n    pass\ndef helper(z):\n    pass\nraise SystemExit",
            "Types, defaults and helpers are fine. And never run the code.",
        ),
        (
            "class C:\n    def f(a, b):\n        pass",
            "A method counts: the agent also repairs those.",
        ),
    ]:
        t.same(t(code, contract, raising=why), [], why)
    t.same(t("def f(z): pass", Contract("f")), [], "Parameters of None allow any.")
    for code, named, why in [
        ("def f(a, b:", "", "Code that does not parse is a problem to report."),
        ("def g(a, b): pass", "f", "The function has the wrong name."),
        ("def f(b, a): pass", "f", "The parameters are in the wrong order."),
        (
            f"import csv, pandas as pd\n{body}",
            "pandas",
            "One statement can import several modules.",
        ),
        (f"from numpy import mean\n{body}", "numpy", "`from ... import` imports too."),
        ("def f(a, b):\n    import requests", "requests", "An import can be inside a function."),
    ]:
        got = t(code, contract, raising=why)
        t.returns(list, "a list of strings")
        t.require(
            any(named in problem for problem in got),
            why,
            f"a problem that mentions {named!r}" if named else "a problem",
        )
    got = t("def f(z): pass", Contract("f", ()))
    t.require(got, "Only None allows any parameters. An empty tuple allows none.", "a problem")
