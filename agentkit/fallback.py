"""The plan that needs no model, and the wording that turns a step into a sub-task."""

import re
from dataclasses import replace

from agentkit import splice
from agentkit.core import Evidence, Step, Task

# A line of a goal that specifies one function: "- `area(width, height)` returns ..."
SPECIFIES = re.compile(r"\s*(?:[-*]|\d+[.)])\s+(`?(\w+)\(.*)")


def spell_out(step: Step, goal: str, source: str) -> Step:
    """Give a step the goal's own words about its function, since a plan only paraphrases them."""
    lines = [(line, SPECIFIES.match(line)) for line in goal.splitlines()]
    own = [match[1] for _, match in lines if match and match[2] == step.function]
    general = "\n".join(line for line, match in lines if not match).strip()
    signature = splice.signature(source, step.function)
    if signature:  # first, so that the contract keeps the parameters that callers rely on
        text = [f"Fix the Python function `{signature}`.", general, *own, step.text]
    else:
        text = [
            general,
            f"Write this Python function: {' '.join(own) or step.text or step.function}",
        ]
    return replace(step, text="\n".join(filter(None, text)))


def fallback_plan(
    task: Task,
    sources: dict[str, str],
    suspects: dict[str, set[str]],
    evidence: Evidence,
    whole: bool,
) -> list[Step]:
    """Write what the goal names, or repair the likeliest suspects, or rewrite a whole file.

    `suspects` has the failing tests that lead to each function, likeliest function first.
    """
    python = [file for file in task.editable if file.endswith(".py")]
    broken = [file for file in python if splice.syntax_error(file, sources[file])]
    homes = {n: file for n in suspects for file in python if splice.definition(sources[file], n)}
    named = [name for name in dict.fromkeys(re.findall(r"(\w+)\(", task.goal)) if name in suspects]
    names, explained = named, set().union(*(suspects[name] for name in named))
    for name in homes:  # one suspect for each failure that has none yet
        if not suspects[name] <= explained:
            names.append(name)
            explained |= suspects[name]
    # If everything is defined and the tests still do not load, the fault is outside any function.
    whole |= set(names) <= set(homes) and any("::" not in test for test in evidence.failed)
    if names and python and not broken and not whole:
        mentioned = min(python, key=lambda file: file not in task.goal)
        steps = [Step(i, "", (homes.get(n, mentioned),), n) for i, n in enumerate(names, 1)]
        return [spell_out(step, task.goal, sources[step.files[0]]) for step in steps]
    blame = "".join(failure.traceback for failure in evidence.failures) + task.goal
    files = broken or [*homes.values(), *sorted(task.editable, key=lambda file: file not in blame)]
    ask = "Reply with the whole new content of {} in one code block."
    return [
        Step(number, f"{task.goal}\n{ask.format(file)}", (file,))
        for number, file in enumerate(list(dict.fromkeys(files))[:3], 1)
    ]
