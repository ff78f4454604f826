"""Checks for lesson 2."""

import re
from dataclasses import replace

from agentkit.core import Step
from agentkit.course.checks.trial import Trial, Words


def step(number: int, function: str, *files: str, parallel: bool = False) -> Step:
    return Step(number, f"{function}()", files, function, parallel)


def planning_prompt(t: Trial) -> None:
    finished = [
        Step(1, "menu.py: tidy(text) strips it", ("menu.py",), "tidy"),
        step(2, "weigh", "menu.py"),
    ]
    for goal, files, done in [
        ("Brew some tea.", ["kettle.py"], []),
        ("Print a menu.\nIt must fit a page.", ["menu.py", "shop/prices.py"], finished),
    ]:
        got = t(goal, files, done)
        t.returns(str, "the prompt, as one string")
        t.require(
            all(line in got for line in goal.split("\n")),
            "The model needs the whole goal.",
            f"text that includes {goal!r}",
        )
        for file in files:
            t.require(
                file in got,
                "A model that is not told the files invents some.",
                f"text that includes {file!r}",
            )
        why = "`parse_plan` reads numbered lines, so use the word 'numbered', or show an example line."
        t.require(
            re.search(r"number|^\W*1[.)] ", got, re.I | re.M), why, "a request for a numbered list"
        )
        t.require("[P]" in got, "The model cannot guess what [P] means.", "text that explains [P]")
        for one in done:
            why = "Name each finished step, or the new plan will have it again."
            t.require(one.function in got, why, f"text that includes {one.text!r}")
        form = re.search(r"function|\w\(", got.replace("tidy(", "").replace("weigh(", ""), re.I)
        t.require(
            form,
            "A step can be tested only if it names a function. Ask for one, or show one.",
            "the word 'function', or an example such as name(args)",
        )


def parse_plan(t: Trial) -> None:
    first = Step(1, "a.py: area(w, h) is w times h", ("a.py",), "area")
    t.same(
        t(f"1. {first.text}"),
        [first],
        "One numbered line is one Step, with the text after the number, the files in it and the function in it.",
    )
    for start in ["1) ", "**1.** ", "   1. ", "Step 1: "]:
        t.same(t(start + first.text), [first], f"Models also number their lines like {start!r}.")
    chatty = f"Use Python 3. Here is my plan:\n\n1. {first.text}\n   - use a.py\n\nGood luck!"
    t.same(t(chatty), [first], "Lines with no number at the start are not steps.")
    t.same(t("I cannot help."), [], "No numbered lines, no steps.")
    t.same(
        t("1. [P] b.py: load(path) reads data.csv with open(path)\n2. Think hard"),
        [
            Step(
                1,
                "b.py: load(path) reads data.csv with open(path)",
                ("b.py", "data.csv"),
                "load",
                True,
            ),
            Step(2, "Think hard"),
        ],
        "Take every file but only the first function, and leave [P] out of the text. A vague step is still a step.",
    )
    got = t("1. a.py: f(x)\n1. a.py: g(x)\n7. a.py: h(x)")
    t.same(
        [s.number for s in got],
        [1, 2, 3],
        "Count the steps yourself: models repeat and skip numbers. (Shown: the numbers.)",
    )


def validate_plan(t: Trial) -> None:
    files, tested = ["a.py", "data.csv"], ["load", "save"]
    good = [step(1, "load", "a.py", "data.csv"), step(2, "save", "a.py")]
    t.same(t(good, files, tested), [], "Nothing is wrong with this plan.")
    t([], files, tested)
    t.returns(list, "a list of strings")
    t.require(t.got, "An empty plan would finish at once, having done nothing.", "one problem")
    for bad, named, why in [
        (step(7, "save", "b.py"), "b.py", "This step writes a file that does not exist."),
        (
            step(7, "save", "a.py", "old.csv"),
            "old.csv",
            "Check every file of a step, not only the first.",
        ),
        (step(7, "save"), "", "This step names no file, so there is nowhere to put its code."),
        (
            step(7, "polish", "a.py"),
            "",
            "No test checks this function, so the step could never be judged.",
        ),
        (
            Step(7, "Think hard", ("a.py",)),
            "",
            "This step names no function, so nothing can test it.",
        ),
    ]:
        got = t([good[0], bad], files, tested, raising=why)
        expected = "a problem that includes '7'"
        if named:
            expected += f" and {named!r}"
        t.require(any("7" in problem and named in problem for problem in got), why, expected)
    got = " ".join(t([step(7, "save", "b.py"), step(8, "polish", "a.py")], files, tested))
    t.require(
        "7" in got and "8" in got,
        "Report every problem, not only the first.",
        "problems for steps 7 and 8",
    )
    got = t([Step(7, "Think hard")], files, tested)
    t.require(
        len(got) >= 2, "This step has no file and no function. Each is a problem.", "two problems"
    )


def group_waves(t: Trial) -> None:
    def plan(*lines: str) -> list[Step]:
        return [
            step(
                i,
                "f",
                *(f"{name}.py" for name in line.removeprefix("P ").split()),
                parallel=line[0] == "P",
            )
            for i, line in enumerate(lines, 1)
        ]

    for steps, expected, why in [
        (plan("a", "b"), [[1], [2]], "A step without [P] has a wave to itself."),
        (plan("P a", "P b", "c"), [[1, 2], [3]], "Neighbouring [P] steps share a wave."),
        (plan("a", "P b"), [[1], [2]], "A [P] step cannot join a step that is not marked."),
        (
            plan("P a", "b", "P c"),
            [[1], [2], [3]],
            "Keep the order: a step may join only the latest wave.",
        ),
        (plan("P a", "P a"), [[1], [2]], "Both write one file, so one would undo the other."),
        (plan("P a", "P b", "P a"), [[1, 2], [3]], "Compare a step with every step in the wave."),
        (plan("P a", "P b a"), [[1], [2]], "Step 2 reads the file that step 1 writes."),
        (plan("P a b", "P b"), [[1], [2]], "Step 2 writes a file that step 1 reads."),
        (plan("P a c", "P b c"), [[1, 2]], "Two steps may read the same file."),
        ([], [], "No steps, no waves."),
    ]:
        got = t(steps, raising=why)
        t.returns(list, "a list of lists of Steps")
        t.same(
            [[s.number for s in wave] for wave in got], expected, f"{why} (Shown: step numbers.)"
        )


def replan(t: Trial) -> None:
    load, save, show = step(1, "load", "a.py"), step(2, "save", "a.py"), step(3, "show", "a.py")
    asked: list[list[Step]] = []

    def attempt(finished: list[Step], proposal: list[Step], left: int) -> object:
        def propose(done: list[Step]) -> list[Step]:
            asked.append(done)
            return list(proposal)

        asked.clear()
        propose.__name__ = f"<proposes {', '.join(f'{s.number}. {s.files[0]}: {s.text}' for s in proposal) or 'nothing'}>"
        return t(finished, propose, left)

    t.same(
        attempt([], [load, save], 1),
        [load, save],
        "With nothing finished, the whole proposal remains.",
    )
    t.same(
        attempt([load], [load, save, show], 2),
        [save, show],
        "Leave out the steps that are finished.",
    )
    t.same(asked, [[load]], "Call `propose` once, with the finished steps. (Shown: its calls.)")
    t.same(
        attempt([load], [replace(save, number=1)], 1),
        [save],
        "A new step 1 must not pass for the finished one. Number on from there.",
    )
    reworded = replace(load, number=2, text="read it in", files=("a.py", "data.csv"))
    t.same(
        attempt([load], [replace(save, number=1), reworded], 1),
        [save],
        "A repeat writes the same function in the same file, whatever its number, its words and the files that it reads.",
    )
    elsewhere = step(1, "load", "b.py")
    t.same(
        attempt([show], [elsewhere], 1),
        [replace(elsewhere, number=4)],
        "Number on from the highest finished number.",
    )
    t.same(
        attempt([load], [elsewhere], 1),
        [replace(elsewhere, number=2)],
        "The same name in another file is another step.",
    )
    t.same(
        attempt([load], [load], 1),
        None,
        "Nothing new was proposed. An empty plan would look like success, so return None.",
    )
    t.same(attempt([load], [save], 0), None, "No replans are left.")
    if asked:
        t.fail(
            "Check the bound before `propose`: it costs a model call.",
            Words("no call"),
            Words("a call"),
        )
