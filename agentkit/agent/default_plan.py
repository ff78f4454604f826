"""The plan that needs no model, for when the model's own is no good."""

import re

from agentkit import code_edits
from agentkit.agent.review import did_not_load
from agentkit.core import Evidence, Step, Task


def default_plan(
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
    broken = [file for file in python if code_edits.syntax_error(file, sources[file])]
    homes = {
        n: file for n in suspects for file in python if code_edits.definition(sources[file], n)
    }
    named = [name for name in dict.fromkeys(re.findall(r"(\w+)\(", task.goal)) if name in suspects]
    names, explained = named, set().union(*(suspects[name] for name in named))
    for name in homes:  # one suspect for each failure that has none yet
        if not suspects[name] <= explained:
            names.append(name)
            explained |= suspects[name]
    # If everything is defined and the tests still do not load, the fault is outside any function.
    whole |= set(names) <= set(homes) and any(map(did_not_load, evidence.failures))
    if names and python and not broken and not whole:
        mentioned = min(python, key=lambda file: file not in task.goal)
        return [Step(i, "", (homes.get(n, mentioned),), n) for i, n in enumerate(names, 1)]
    blame = "".join(failure.traceback for failure in evidence.failures) + task.goal
    files = broken or [*homes.values(), *sorted(task.editable, key=lambda file: file not in blame)]
    ask = "Reply with the whole new content of {} in one code block."
    return [
        Step(number, f"{task.goal}\n{ask.format(file)}", (file,))
        for number, file in enumerate(list(dict.fromkeys(files))[:3], 1)
    ]
