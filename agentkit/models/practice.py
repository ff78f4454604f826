"""The practice model: rules that stand in for a model on the course's own tasks.

It is a pure function of the request. It supports no claim about real models.
"""

import json
import random
import re

from agentkit import splice
from agentkit.core import Message, ModelError, Reply, Request, Stop, ToolCall
from agentkit.models.skills import DIAGNOSES, SKILLS, Seen, Skill, label_files
from agentkit.reflection import replace_function

FENCE = re.compile(r"```.*?```", re.DOTALL)
WANTS_PLAN = re.compile(
    r"number|\[P\]|^\W*1[.)] |\b(?:into|of|the) (?:\w+ )?(?:steps|sub-?tasks)\b|\bplan\b",
    re.I | re.M,
)
WANTS_CODE = re.compile(r"Write this Python|Fix the Python|Reply with the whole")
ALLOWANCE = re.compile(r"at most (\d{1,9}) (?:searches|reads)")
NUMBERING = ["{}.", "{})", "**{}.**"]
Exchange = tuple[str, dict[str, object], str]  # a tool, its arguments and its result
Move = tuple[str, str, dict[str, str]]  # a thought, a tool and its arguments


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
        if allowance := ALLOWANCE.search(goal):
            # The harness adds the reply's number to 1,000 times the run's seed.
            thought, name, args = on_an_allowance(done, int(allowance[1]), request.seed // 1000)
            return call(thought, name, **args) if name else (thought, None)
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


# With tools and an allowance of research: the `labels` task, as Lab C runs it


def research_order(seed: int) -> list[Move]:
    """What it would look at, given time. The seed orders the leads; each is followed up at once."""
    dice = random.Random(seed)

    def read(thought: str, path: str) -> Move:
        return thought, "read_file", {"path": path}

    def search(thought: str, pattern: str) -> Move:
        return thought, "search", {"pattern": pattern}

    threads: list[list[Move]] = [
        [("What is in this project?", "list_files", {})],
        [search("The task speaks of labels.", "label")],  # only the vendored folder does
        [
            search("Where is a category shown?", "category"),
            read("Above the flood, the receipt shows one too.", "shop/receipt.py"),
        ],
        [
            read("Is there a helper for this already?", "shop/text.py"),
            search("Who else relies on that helper?", "humanize"),
        ],
    ]
    dice.shuffle(threads)
    threads.insert(dice.randrange(2), [read("The task names menu_line().", "shop/menu.py")])
    return [move for thread in threads for move in thread]


def on_an_allowance(done: list[Exchange], allowance: int, seed: int) -> Move:
    """Look as much as it may, then write with only what those looks have shown."""
    looks = [step for step in done if step[0] in ("list_files", "search", "read_file")]
    if len(looks) == len(done) and (ahead := research_order(seed)[len(looks) : allowance]):
        return ahead[0]
    tests = [result for name, _, result in done if name == "run_tests"]
    if tests and re.search(r"^\d+ passed\b(?!, \d+ (?:failed|error))", tests[-1], re.M):
        return "The tests pass, so I am done.", "", {}
    read = {str(args.get("path")): text for name, args, text in looks if name == "read_file"}
    written = {args.get("path"): args.get("content") for name, args, _ in done if "content" in args}
    thought, files = label_files(read, "\n".join(text for _, _, text in looks), tests)
    for path, content in files.items():
        if content != written.get(path, read.get(path)):
            return thought, "write_file", {"path": path, "content": content}
    return "Now the tests.", "run_tests", {}


def exchanges(messages: tuple[Message, ...]) -> list[Exchange]:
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
