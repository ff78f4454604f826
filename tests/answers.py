"""For each exercise: a right answer unlike the solution, and plausible wrong ones.

A wrong answer is (text in the solution, what replaces it, words that the feedback must hold).
Both kinds are run with the exercise's given imports above them.
"""

RIGHT = {
    "update_history": """
def update_history(history, reply, observations):
    new = list(history)
    new.append(Message(role="assistant", content=reply.text, tool_calls=list(reply.tool_calls)))
    for i, call in enumerate(reply.tool_calls):
        new.append(Message("tool", observations[i], (), call.id))
    return new
""",
    "read_actions": """
def one(call, cut):
    if cut:
        return Action(call.name, {}, "too long")
    if call.arguments == "":
        return Action(call.name)
    try:
        return Action(call.name, {**json.loads(call.arguments)})
    except Exception as e:
        return Action(call.name, {}, repr(e))

read_actions = lambda reply: [one(call, reply.cut_off) for call in reply.tool_calls]
""",
    "dispatch": """
def dispatch(action, tools):
    try:
        assert not action.error, action.error
        assert action.tool in tools, f"try {sorted(tools)}"
        return tools[action.tool](**action.args)
    except Exception as e:
        return "Error! " + str(e)
""",
    "run_loop": """
def run_loop(history, reason, act, update, check_stop, max_turns):
    if max_turns == 0:
        return Stop("budget_exhausted")
    reply = reason(history)
    history = update(history, reply, act(reply))
    return check_stop(history) or run_loop(history, reason, act, update, check_stop, max_turns - 1)
""",
    "fit_history": """
def fit_history(history, window):
    groups = [[]]
    for message in history:
        if message.role == "assistant":
            groups.append([])
        groups[-1].append(message)
    while len(groups) > 2 and sum(map(size, sum(groups, []))) > window:
        del groups[1]
    return sum(groups, [])
""",
    "planning_prompt": """
def planning_prompt(goal, files, finished):
    return f"Number the functions ([P]: independent) for {files}, bar {[s.text for s in finished]}: {goal}"
""",
    "parse_plan": """
def parse_plan(text):
    lines = [NUMBERED.sub("", line, 1) for line in text.split("\\n") if NUMBERED.match(line)]
    return [
        Step(i, b.removeprefix("[P]").strip(), FILE.findall(b), (FUNCTION.findall(b) + [""])[0], b.startswith("[P]"))
        for i, b in enumerate(lines, 1)
    ]
""",
    "validate_plan": """
def validate_plan(steps, files, tested):
    if len(steps) == 0:
        return ["empty"]
    faults = lambda s: [*(set(s.files or ["(none)"]) - set(files)), *({s.function} - set(tested))]
    return [f"#{s.number} is bad: {fault}" for s in steps for fault in faults(s)]
""",
    "group_waves": """
def group_waves(steps):
    waves, written, used, is_open = [], set(), set(), False
    for s in steps:
        if not (is_open and s.parallel) or s.files[0] in used or written & set(s.files):
            waves, written, used = waves + [[]], set(), set()
        waves[-1] += [s]
        written, used, is_open = written | {s.files[0]}, used | set(s.files), s.parallel
    return waves
""",
    "replan": """
def replan(finished, propose, replans_left):
    new, n = [], max([0] + [s.number for s in finished])
    for s in propose(finished) if replans_left else []:
        if not any(s.function == f.function and s.files[0] == f.files[0] for f in finished):
            new.append(Step(n := n + 1, s.text, s.files, s.function, s.parallel))
    return new if new else None
""",
    "write_contract": """
def write_contract(step, imports):
    import inspect
    for found in re.finditer(r"(\\w+)\\(.*?\\)", step.text):
        if found[1] == step.function:
            try:
                exec(f"def {found[0]}: 0", scope := {})
            except SyntaxError:
                break
            return Contract(step.function, tuple(inspect.signature(scope[found[1]]).parameters) or None, imports)
    return Contract(step.function, imports=imports)
""",
    "build_prompt": """
def build_prompt(subtask, context, contract):
    return f'''JOB: {subtask}
Name it {contract.name}, taking {contract.parameters or "what you like"}. stdlib + {contract.imports}.
{context.files} {context.tools} {" ".join(context.observations)}'''
""",
    "pack_prompt": """
def pack_prompt(build, c, limit):
    options = [replace(c, observations=c.observations[i:]) for i in range(max(1, len(c.observations)))]
    options += [Context("", c.files, c.observations[-1:]), Context("", "", c.observations[-1:]), Context()]
    return max((p for p in map(build, options) if len(p) <= limit), key=len)
""",
    "extract_code": """
def extract_code(reply, name):
    text = reply.text.split("</think>")[-1]
    blocks = [b.partition("\\n")[2] for b in text.split("```")[1::2]] if "```" in text else [text]
    for block in reversed(blocks):
        if f"def {name}(" in block and not reply.cut_off:
            return block.strip()
""",
    "check_contract": """
def check_contract(code, contract):
    found, ok = [], False
    class Look(ast.NodeVisitor):
        def visit_alias(self, node):
            found.append(node.name)
        def visit_ImportFrom(self, node):
            found.append("os" if node.level else node.module)
        def visit_FunctionDef(self, node):
            nonlocal ok
            names = [a.arg for a in node.args.args]
            ok |= node.name == contract.name and (contract.parameters is None or names == list(contract.parameters))
            self.generic_visit(node)
    try:
        Look().visit(ast.parse(code))
    except SyntaxError as e:
        return [str(e)]
    bad = {m.partition(".")[0] for m in found} - sys.stdlib_module_names - set(contract.imports)
    return list(bad) + ([] if ok else [f"need {contract}"])
""",
    "run_with_timeout": """
def run_with_timeout(runner, code, timeout):
    text = lambda data: str(data, "utf8", "replace")
    try:
        o = runner(code, timeout)
        return Execution(text(o.stdout), text(o.stderr), o.exit_code)
    except Killed as k:
        return Execution(text(k.output.stdout), text(k.output.stderr), None, k.limit)
""",
    "observe": """
def observe(e):
    end = f"Out of {e.limit}" if e.limit else f"status={e.exit_code}"
    return f"STDERR {e.stderr or '(empty)'} STDOUT {e.stdout or '(empty)'} {end}"
""",
    "clip": """
def clip(text, limit):
    n = (limit - 30) // 2
    return text if len(text) <= limit else f"{text[:n]} <{len(text) - 2 * n:,} omitted> {text[-n:]}"
""",
    "authorise_edit": """
def authorise_edit(path, editable):
    full = lambda p: posixpath.normpath(posixpath.join("/a/b/c", "/".join(p.split("\\\\"))))
    if full(path) not in map(full, editable):
        return f"No. Only {editable}"
""",
    "read_report": """
def read_report(run):
    last, by = {}, {"collected": [], "selected": [], "passed": [], "skipped": []}
    for e in run.report:
        last[e.test] = e
        by.get(e.kind, []).append(e.test)
    bad = [e for e in last.values() if e.kind == "failed"]
    bad += [Event("failed", e.test, "hung") for e in last.values() if e.kind == "started"]
    x = run.execution
    return Evidence(run.command, run.revision, x.exit_code, x.stdout + x.stderr, failures=tuple(bad), **{k: tuple(v) for k, v in by.items()})
""",
    "locate_fault": """
def locate_fault(traceback, editable):
    for a, b, c, d in reversed(FRAME.findall(traceback)):
        if (a or c) in editable:
            return b or d
""",
    "reflection_prompt": """
def reflection_prompt(subtask, code, error, earlier):
    return f"{error}\\n{code}\\nJob: {subtask}\\nTried: {earlier}\\nReply with CAUSE:, SYMBOL: and FIX: lines."
""",
    "parse_diagnosis": """
def parse_diagnosis(text):
    found = {}
    for line in text.splitlines():
        label, _, value = line.partition(":")
        found[label.strip("-*0123456789. ").lower()] = value.strip("* ")
    if {"cause", "symbol", "fix"} <= set(found):
        return Diagnosis(found["cause"], re.search(r"\\w+", found["symbol"])[0], found["fix"])
""",
    "replace_function": """
def replace_function(source, name, definition):
    nodes = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef) and n.name == name]
    if not nodes:
        return source + "\\n" + definition
    node, lines = nodes[0], source.split("\\n")
    top = (node.decorator_list or [node])[0].lineno
    new = [" " * node.col_offset + line for line in definition.splitlines()]
    return "\\n".join(lines[: top - 1] + new + lines[node.end_lineno :])
""",
    "retry_or_escalate": """
def retry_or_escalate(errors, max_attempts, prompt, room):
    rules = {
        "done": errors[-1:] == [""],
        "same error": bool(errors) and errors[-3:] == errors[-1:] * 3,
        "out of attempts": max_attempts - len(errors) < 1,
        "overflow": bool(prompt[room:]),
        "retry": True,
    }
    return next(name for name in rules if rules[name])
""",
    "classify": """
def classify(evidence, expected):
    if expected.missing != "" or len(expected.tests) == 0:
        return "blocked"
    for test in expected.tests + evidence.selected + evidence.skipped:
        if test not in evidence.passed + expected.not_covered:
            return "usable_failure"
    return "usable_failure" if evidence.exit_code != 0 or evidence.failed else "usable_pass"
""",
    "evidence_gate": """
def evidence_gate(verdict, tested, current):
    if (verdict, tested) != ("usable_pass", current):
        return "No fresh pass."
""",
    "claims_done": """
def claims_done(text):
    return bool(re.search(r"(?i)\\bdone\\b", text)) and not re.search(r"(?i)\\bnot\\b|n't", text)
""",
    "combine_gates": """
def combine_gates(gates):
    objection = "unchecked"
    for gate in gates:
        objection = gate()
        if objection is not None:
            break
    return objection
""",
    "check_budget": """
def check_budget(budget, spent, step):
    limits = {k: v for k, v in vars(budget).items() if v is not None}
    over = [k for k, v in vars(step).items() if k in limits and v > max(0, limits[k] - vars(spent)[k])]
    return Stop("budget_exhausted", "Out of " + " and ".join(over)) if over else None
""",
    "detect_no_progress": """
def detect_no_progress(revisions, results, idle):
    repeats = sum(r in revisions[:i] for i, r in enumerate(revisions))
    ways = {(frozenset(e.passed), frozenset((f.test, f.message) for f in e.failures)) for e in results[-4:]}
    if repeats > 1 or (len(results) > 3 and len(ways) == 1) or any(idle.count(a) > 3 for a in idle):
        return Stop("no_progress", "Stuck.")
""",
    "write_handoff": """
def write_handoff(s):
    e = s.evidence or Evidence()
    lines = [str(s.stop), s.task.goal, e.command, f"{len(e.passed)} ok", *map(str, e.failures), s.patch]
    return "\\n".join([*lines, *s.tried, *s.spent, *s.not_covered] + ["STALE"] * (not s.current))
""",
}

WRONG = {
    "locate_fault": [
        ("ours[-1]", "ours[0]", "innermost"),
        ("if file in editable]", "]", "library"),
        ("file in editable", "file.endswith(tuple(editable))", "merely ends"),
    ],
    "reflection_prompt": [
        ("{code.rstrip()}", "", "shown the code"),
        ("for d in earlier", "for d in earlier[-1:]", "every earlier diagnosis"),
        ("Symbol: the function at fault", "", "three labels"),
    ],
    "parse_diagnosis": [
        (r"^[^a-z\n]*{label}", "^{label}", "decorate"),
        (r"^[^a-z\n]*{label}", "{label}", "starts its line"),
        ('.split("(")[0]', "", "bare name"),
    ],
    "replace_function": [
        ("node.name == name", "node.name.startswith(name)", "whole name"),
        ("[node, *node.decorator_list]", "[node]", "decorators"),
        ('return "".join(lines)', 'return ast.unparse(ast.parse("".join(lines))) + "\\n"', "comments included"),
        ("textwrap.indent(definition, indent)", "definition", "Indent a method"),
    ],
    "retry_or_escalate": [
        ("if errors and not errors[-1]:", "if 0 < len(errors) < max_attempts and not errors[-1]:", "last rewrite counts"),
        ("errors and not errors[-1]", "not errors[-1]", "budget of zero"),
        ("len(prompt) > room", 'len(prompt + "".join(errors[:-1])) + len("".join(errors[1:])) > room', "never sent"),
        ("len(prompt) > room", "len(errors[-1] if errors else '') > room", "about to be sent"),
        ("len(errors) >= 3 and ", "", "One failure"),
    ],
    "classify": [
        (" or not expected.tests", "", "all([])"),
        ("if expected.missing or", "if evidence.exit_code not in (0, 1) or", "own slip"),
        ("expected.missing or ", "", "missing package"),
        ("owed <= set(evidence.passed)", "len(owed) >= len(evidence.passed)", "subset"),
    ],
    "evidence_gate": [
        ("tested != current", "False", "stale"),
        ('result != "usable_pass"', 'result == "usable_failure"', "could not run"),
    ],
    "claims_done": [
        ('return "done" in words and', 'return text == "DONE" and', "change the case"),
        ('"done" in words', '"done" in text.lower()', "whole word"),
        ('word == "not"', '"not" in word', "`nothing`"),
    ],
    "combine_gates": [
        ("if not gates:", "if False:", "all([])"),
        ("next((objection for gate in gates if (objection := gate())), None)", "next(filter(None, [gate() for gate in gates]), None)", "none after"),
    ],
    "check_budget": [
        ("used + cost > limit", "used > limit", "before the step"),
        ("limit is not None", "limit", "0 is a limit"),
        ("used + cost > limit", "used >= limit", "all of the step"),
    ],
    "detect_no_progress": [
        ("(e.passed, [(f.test, f.message) for f in e.failures])", "len(e.failures)", "count is the same"),
        ("(f.test, f.message)", "f.test", "in a new way"),
        ("len(revisions) - len(set(revisions)) >= 2", "revisions[-1:] == revisions[-2:-1]", "cycle"),
    ],
    "write_handoff": [
        ("summary.evidence or Evidence()", "summary.evidence", "before any test"),
        ("if summary.current else", "if True else", "older files"),
        ("summary.tried", "summary.tried[-1:]", "try it again"),
    ],
    "update_history": [
        ("[*history, said, *results]", "[*history, *results]", "action is missing"),
        ("[*history, said, *results]", "[*history, said]", "observation is missing"),
        ("return [*history, said, *results]", "history += [said, *results]\n    return history", "changed an argument"),
    ],
    "read_actions": [
        ("if reply.cut_off:", "if False:", "half a file"),
        ("not isinstance(args, dict)", "args is None", "must be an object"),
        ('call.arguments.strip() or "{}"', "call.arguments", "empty string"),
    ],
    "dispatch": [
        ("return f\"Error: there is no tool", "raise KeyError(action.tool)  # ", "guess names"),
        ("except Exception", "except TypeError", "own complaint"),
        ("    except Exception as", '    except KeyError:\n        return "Error: no such tool"\n    except Exception as', "KeyError is its own"),
        ("if action.error:", "if False:", "own error"),
    ],
    "run_loop": [
        ("for _ in range(max_turns):", "while True:", "Endless loop"),
        ("history = update(", "update(", "new history"),
        ("range(max_turns)", "range(max_turns + 1)", "cap is 3"),
        ('Stop("budget_exhausted"', 'Stop("completed"', "Running out of turns"),
    ],
    "fit_history": [
        ("history[:first] + history[cut:]", "history[cut:] or history", "goal"),
        ('if history[i].role == "assistant":', "if True:", "separated"),
        ("used > window", "used >= window", "newest turns"),
    ],
    "planning_prompt": [
        ("if finished:", "if False:", "finished step"),
        ("{', '.join(files)}", "the usual", "invents"),
    ],
    "parse_plan": [
        ("NUMBERED.match(line)", 're.match(r"\\d+\\. ", line)', "1) "),
        ("NUMBERED.match(line)", 're.match(r"\\d+[.)] ", line)', "**1.** "),
        ("NUMBERED.match(line)", 're.match(r"\\**\\d+[.)]\\** ", line)', "   1. "),
        ("NUMBERED.match(line)", "NUMBERED.search(line)", "not steps"),
        ("len(steps) + 1", 'int(re.search(r"\\d+", line)[0])', "Count the steps"),
    ],
    "validate_plan": [
        ('[] if steps else ["The plan has no steps."]', "[]", "empty plan"),
        ("for file in step.files:", "for file in step.files[:1]:", "every file"),
        ("if not step.files:", "if False:", "names no file"),
    ],
    "group_waves": [
        ("and step.files[0] not in other.files\n            and other.files[0] not in step.files", "", "one file"),
        ("for other in waves[-1]", "for other in waves[-1][-1:]", "every step in the wave"),
        ("and other.files[0] not in step.files", "", "reads the file"),
    ],
    "replan": [
        ("replace(step, number=last + i)", "step", "must not pass for"),
        ("replans_left <= 0", "False", "No replans"),
        ("] or None", "]", "look like success"),
        ("step.files[:1]", "step.files", "files that it reads"),
        (" not in done", " not in []", "Leave out"),
    ],
    "write_contract": [
        ("tuple(parameter.arg for parameter in function.args.args)", 'tuple(found[0][len(step.function) + 1 : -1].split(", "))', "without types"),
        ("\\b{step.function}", "\\w+", "own function"),
        ("except (SyntaxError, ValueError)", "except KeyError", "no signature"),
    ],
    "build_prompt": [
        ("*context.observations,", "*context.observations[-1:],", "every observation"),
        ("{contract.name}({parameters})", "{contract.name}", "each parameter"),
        ("context.files,", "", "the files"),
    ],
    "pack_prompt": [
        ("    while len", "    return build(context)[:limit]\n    while len", "contract was cut"),
        ("context.observations[1:]", "context.observations[:-1]", "oldest"),
        ("raise ValueError", "return prompt\n            ValueError", "do not fit"),
    ],
    "extract_code": [
        ("defining[-1] if", "text if", "not the fence"),
        ('THINKING.sub("", reply.text)', "reply.text", "think block"),
        ("if reply.cut_off:", "if False:", "cut off"),
        ("defining[-1] if", "blocks[-1] if", "only an example"),
    ],
    "check_contract": [
        ("ast.walk(tree)", "tree.body", "method"),
        (" and node.module and not node.level", "", "relative import"),
        ("node.names]", "node.names[:1]]", "several modules"),
        ('m.split(".")[0]', "m", "os.path"),
    ],
    "run_with_timeout": [
        ("except Killed", "except TimeoutError", "not an exception"),
        (', errors="replace"', "", "need not be UTF-8"),
        ('"replace"', '"ignore"', "Replace the bad bytes"),
    ],
    "observe": [
        ('("stdout", execution.stdout), ', "", "pytest"),
        ("if len(lines) == 1:", "if False:", "Silence"),
        ("if execution.limit:", "if False:", "Name the limit"),
    ],
    "clip": [
        ("{text[-tail:]}", "", "traceback"),
        ("limit - 40", "limit", "notice counts"),
        ("{len(text) - room}", "{len(text) - limit}", "how many"),
    ],
    "authorise_edit": [
        (") in editable:", ').lstrip("./") in editable:', "../"),
        (") in editable:", ").endswith(tuple(editable)):", "it is the test"),
        ('.replace("\\\\", "/")', "", "Windows"),
    ],
    "read_report": [
        ('passed=tests("passed")', 'passed=tests("selected") if run.execution.exit_code == 0 else tests("passed")', "exit code is 0"),
        ("if test not in ended", "if False", "never ended"),
    ],
}  # fmt: skip
