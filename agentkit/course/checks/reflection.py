"""Checks for lesson 5."""

import ast

from agentkit.core import Diagnosis
from agentkit.course.checks.trial import Trial


def locate_fault(t: Trial) -> None:
    for frames, fault, why in [
        ("shop.py total", "total", "This frame is in an editable file."),
        (
            "test_shop.py test_it, shop.py total, shop.py price",
            "price",
            "Of two frames of ours, the innermost is the later one.",
        ),
        (
            "shop.py price, /python/decimal.py convert",
            "price",
            "The last frame is a library's, which we cannot edit.",
        ),
        (
            "test_shop.py test_it",
            None,
            "Only the test is here, and its file's name merely ends like ours.",
        ),
        ("tax.py rate, shop.py total, tax.py band", "band", "Either editable file counts."),
        ("", None, "An error may come with no frames at all."),
    ]:
        pairs = [frame.split() for frame in frames.split(", ") if frame]
        traceback = "".join(f"{file}:7: in {function}\n" for file, function in pairs)
        t.same(t(f"{traceback}E   TypeError", ["shop.py", "tax.py"], raising=why), fault, why)
    printed = (
        'File "/project/shop.py", line 2, in total\nFile "/project/shop.py", line 2, in <lambda>'
    )
    t.same(
        t(printed, ["shop.py"]), "total", "Python's own layout counts, and a lambda has no name."
    )


def reflection_prompt(t: Trial) -> None:
    earlier = [Diagnosis("It is a str.", "f", "Call int."), Diagnosis("A blank.", "f", "Use 0.")]
    for subtask, code, error, diagnoses in [
        ("Order the rows.", "def f(rows): return sorted(rows)", "TypeError: no '<'", []),
        ("Add up prices.", "def f(row): return int(row)", "ValueError: bad '4.50'", earlier),
    ]:
        got = t(subtask, code, error, diagnoses)
        t.returns(str, "one string")
        for wanted, why in [
            (error, "The error is the evidence."),
            (code, "The model remembers nothing, so it must be shown the code."),
            (subtask, "Without the sub-task, any change that hides the error looks like a cure."),
            *(
                (d.cause, "Carry every earlier diagnosis, or it will be made again.")
                for d in diagnoses
            ),
            *(
                (d.fix, "Say which fixes have been tried, or they will come back.")
                for d in diagnoses
            ),
        ]:
            t.require(wanted in got, why, f"text that includes {wanted!r}")
        for label in ("Cause", "Symbol", "Fix"):
            why = "Ask for the three labels that `parse_diagnosis` will look for."
            t.require(label.lower() in got.lower(), why, f"text that includes {label!r}")


def parse_diagnosis(t: Trial) -> None:
    plain = Diagnosis("A blank.", "sort_rows", "Use 0.")
    for text, expected, why in [
        (
            "Cause: A blank.\nSymbol: sort_rows\nFix: Use 0.",
            plain,
            "Take the text after each label.",
        ),
        (
            "I see it.\n\nFIX: Use 0.\ncause: A blank.\nSymbol: sort_rows\nGood luck!",
            plain,
            "Go by the labels, in any order and case, and ignore other lines.",
        ),
        (
            "1. **Cause:** A blank.\n2. **Symbol**: sort_rows\n- Fix: Use 0.",
            plain,
            "Models decorate labels with numbers, bullets and bold.",
        ),
        (
            "Cause: A blank.\nSymbol: `sort_rows(rows, column)`\nFix: Use 0.",
            plain,
            "The symbol is a bare name, with no backticks or brackets.",
        ),
        (
            "Cause: KeyError: 'name'\nSymbol: f\nFix: Use key=lambda r: r[0]",
            Diagnosis("KeyError: 'name'", "f", "Use key=lambda r: r[0]"),
            "Only the first colon ends the label.",
        ),
        (
            "It fails because: who knows.\nCause: A blank.\nSymbol: sort_rows\nFix: Use 0.",
            plain,
            "A label starts its line: `because` is not `cause`.",
        ),
        ("Cause: A blank.\nFix: Use 0.", None, "There is no symbol. Do not guess at one."),
        ("Just convert it to a float.", None, "Many replies ignore the format altogether."),
        ("", None, "An empty reply is no diagnosis."),
    ]:
        t.same(t(text, raising=why), expected, why)


def replace_function(t: Trial) -> None:
    new = "def price(row):\n    return 2\n"
    for before, old, after, why in [
        (
            "",
            "def price(row):\n    return 1\n",
            "",
            "Replace the old definition: do not add a second.",
        ),
        (
            "import csv  # needed\n\n",
            "def price(row):\n    x = 1\n\n    return x\n",
            '\n# Keep me.\nRATE = "0.2"\n',
            "Replace all of the function, and keep every other line as it was, comments included.",
        ),
        (
            'def price_all():\n    """Like\ndef price(row): but all"""\n',
            "def price(row):\n    return 1\n",
            "def last(): pass\n",
            "Match the whole name, in code and not in a string.",
        ),
        (
            "A = 1\n",
            "@cache\n@other\ndef price(row):\n    return 1\n",
            "B = 2\n",
            "The old function's decorators go with it.",
        ),
    ]:
        t.same(t(before + old + after, "price", new), before + new + after, why)
    method = "class Shop:\n    def price(row):\n        return {}\n\n    def other(self): pass\n"
    t.same(t(method.format(1), "price", new), method.format(2), "Indent a method to fit its class.")
    for source in ("RATE = 1", ""):
        got = t(source, "price", new)
        t.returns(str, "the new source")
        try:
            added = ast.dump(ast.parse(got)) == ast.dump(ast.parse(f"{source}\n{new}"))
        except SyntaxError:
            added = False
        why = "A function that is not there goes at the end, starting on a line of its own."
        t.require(added, why, "the source, and then the new function")


def retry_or_escalate(t: Trial) -> None:
    long = "E" * 60
    for errors, ceiling, prompt, decision, why in [
        (["a"], 4, "why?", "retry", "One failure is no reason to give up."),
        (["a", ""], 4, "why?", "done", "The latest attempt passed."),
        (["a", "b", ""], 3, "why?", "done", "The last rewrite counts: look at its result first."),
        ([""], 4, "x" * 101, "done", "After a pass nothing is sent, so nothing can overflow."),
        (["a", "b", "c"], 3, "why?", "out of attempts", "Three of three attempts have been made."),
        (["a", "b", "c"], 4, "why?", "retry", "There is one attempt left."),
        ([], 0, "why?", "out of attempts", "A budget of zero is a limit, and must not crash."),
        ([], 4, "why?", "retry", "Nothing has been tried, so nothing has passed."),
        (["a", "a"], 9, "why?", "retry", "The same error twice may be bad luck."),
        (["b", "a", "a", "a"], 9, "why?", "same error", "Look at the latest three."),
        (
            ["a", "a", "a"],
            3,
            "why?",
            "same error",
            "This tells a person more than the ceiling does.",
        ),
        (["a", "b", "a", "c", "a"], 9, "why?", "retry", "The three must be in a row."),
        (["a"], 4, "x" * 101, "overflow", "Measure the prompt that is about to be sent."),
        (["a"], 4, "x" * 100, "retry", "A prompt of exactly `room` characters fits."),
        (
            [long, f"{long}!"],
            4,
            "why?",
            "retry",
            "These errors are never sent, so they take no room.",
        ),
    ]:
        t.same(t(errors, ceiling, prompt, 100, raising=why), decision, why)
