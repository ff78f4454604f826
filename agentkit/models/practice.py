"""The practice model: rules that stand in for a model on the course's own tasks.

It is a pure function of the request. It supports no claim about real models.
"""

import json
import re

from agentkit import splice
from agentkit.core import Message, ModelError, Reply, Request, Stop, ToolCall
from agentkit.models.skills import DIAGNOSES, SKILLS, Seen, Skill
from agentkit.reflection import replace_function

FENCE = re.compile(r"```.*?```", re.DOTALL)
WANTS_PLAN = re.compile(
    r"number|\[P\]|^\W*1[.)] |\b(?:into|of|the) (?:\w+ )?(?:steps|sub-?tasks)\b|\bplan\b",
    re.I | re.M,
)
WANTS_CODE = re.compile(r"Write this Python|Fix the Python|Reply with the whole")
NUMBERING = ["{}.", "{})", "**{}.**"]


class Practice:
    name = "practice"
    live = False

    def price(self, prompt: int, reply: int) -> float:
        return 0

    def __call__(self, request: Request) -> Reply:
        text, call = act(request) if request.tools else (answer(request), None)
        return Reply(text, (call,) if call else (), model="practice model", cost=0)


def unknown() -> ModelError:
    detail = "The practice model knows only the course's own tasks, and cannot find one here."
    return ModelError(Stop("blocked", detail, "Choose a live model with --model."))


def skills_for(prose: str) -> list[Skill]:
    """The functions that a request names, or else the one that it describes."""
    named = [skill for skill in SKILLS if re.search(rf"\b{skill.name}\b", prose)]
    described = [skill for skill in SKILLS if re.search(skill.topic, prose, re.IGNORECASE)]
    files = set(re.findall(r"[\w/]+\.py\b", prose))
    fitting = [skill for skill in described if not files or skill.file in files]
    if not (named or fitting):
        raise unknown()
    return named or sorted(fitting, key=lambda skill: skill.name == "parse_rows")[:1]


# Without tools: a plan, a diagnosis or a function


def answer(request: Request) -> str:
    text = "\n".join(message.content for message in request.messages)
    prose = FENCE.sub("", text)
    skills = skills_for(prose)
    if re.search(r"\bcause\b", prose, re.I) and re.search(r"\bsymbol\b", prose, re.I):
        known = (pair for pattern, pair in DIAGNOSES.items() if re.search(pattern, text))
        cause, fix = next(known, ("I cannot see an error to go by.", "Write it again."))
        return f"Cause: {cause}\nSymbol: {skills[0].name}\nFix: {fix}"
    if WANTS_PLAN.search(prose.replace("numbers", "")) and not WANTS_CODE.search(prose):
        return plan(prose, skills, request.seed)
    shown = " ".join(FENCE.findall(text))
    new = [skill for skill in skills if f"def {skill.name}(" not in shown] or skills
    code = ""
    for skill in new:
        written = skill.write(Seen(text, (text,)))
        if skill.name not in prose:
            return fenced(written.replace(skill.name, skill.alias))
        code = splice.merge(code, skill.name, written, replace_function)
    return fenced(code)


def fenced(code: str) -> str:
    return f"Here is the code.\n\n```python\n{code}```"


def plan(prose: str, skills: list[Skill], seed: int) -> str:
    number = NUMBERING[seed % len(NUMBERING)]
    lines = []
    for i, skill in enumerate(skills, 1):
        file = f"{skill.file}: " if skill.file in prose else ""
        lines.append(f"{number.format(i)} {file}{skill.signature} {skill.does}")
    return "\n".join(["Here is a plan.", *lines])


# With tools: the next action, judged from the history alone


def act(request: Request) -> tuple[str, ToolCall | None]:
    done = exchanges(request.messages)
    goal = "\n".join(message.content for message in request.messages if message.role == "user")
    skills, offered = skills_for(goal), {tool.name for tool in request.tools}
    names = [name for name, _, _ in done]
    results = tuple(result for name, _, result in done if name in ("run_tests", "run_code"))
    known = {  # each file as it last appears in the history
        str(args.get("path")): str(args["content"]) if name == "write_file" else result
        for name, args, result in done
        if name == "read_file" or (name == "write_file" and "content" in args)
    }
    found = "\n".join(result for name, _, result in done if name == "search")
    seen = Seen("\n".join([goal, found, *known.values()]), results)

    def call(thought: str, name: str, **args: str) -> tuple[str, ToolCall]:
        taken = {c.id for message in request.messages for c in message.tool_calls}
        number = max((int(n) for i in taken for n in re.findall(r"^call_(\d+)$", i)), default=0)
        return thought, ToolCall(f"call_{number + 1}", name, json.dumps(args))

    if any(skill.name == "menu_line" for skill in skills) and "search" in offered:
        if not done:
            return call("Is there a helper for this already?", "search", pattern="def humanize")
        if names == ["search"]:
            return call("Where else is a category shown?", "search", pattern="{category}")
        skills += [
            s for s in SKILLS if s.name == "receipt_line" and s.file in found and s not in skills
        ]
    for skill in skills:
        if skill.repair and skill.file not in known and "read_file" in offered:
            return call("I will read the file first.", "read_file", path=skill.file)
    if names[-1:] == ["run_tests"] and "KeyError: 'name'" in results[-1] and "run_code" in offered:
        peek = 'print(open("products.csv", "rb").read(20))'
        return call("No key 'name'? I will look at the file's first bytes.", "run_code", code=peek)
    for path in dict.fromkeys(skill.file for skill in skills):
        source = known.get(path, "")
        for skill in (skill for skill in skills if skill.file == path):
            source = splice.merge(source, skill.name, skill.write(seen), replace_function)
        if source != known.get(path) and "write_file" in offered:
            thought = (
                "That result shows a fault. I will mend it."
                if results
                else "I will write the code."
            )
            return call(thought, "write_file", path=path, content=source)
    if names[-1:] != ["run_tests"] and "run_tests" in offered:
        return call("Now the tests.", "run_tests")
    if results and re.search(r"\d+ passed", results[-1]) and " failed" not in results[-1]:
        return "The tests pass, so I am done.", None
    return "I cannot tell from this what to change.", None


def exchanges(messages: tuple[Message, ...]) -> list[tuple[str, dict[str, object], str]]:
    """Pair each call with its result. Like a real provider, refuse a history where that fails."""
    waiting: dict[str, ToolCall] = {}
    done = []
    for message in (*messages, Message("assistant")):
        if (message.call_id not in waiting) if message.role == "tool" else waiting:
            detail = "The history has a tool call and a result that do not pair up."
            raise ModelError(Stop("blocked", detail, "Keep each call together with its result."))
        if message.role == "tool":
            asked = waiting.pop(message.call_id)
            try:
                done.append((asked.name, dict(json.loads(asked.arguments)), message.content))
            except (ValueError, TypeError):
                done.append((asked.name, {}, message.content))
        waiting |= {call.id: call for call in message.tool_calls}
    return done
