"""The `guided` driver: our code walks plan, generate, test, reflect and replan, and the model
supplies the content. It knows nothing about any particular task."""

import json
import textwrap
from dataclasses import dataclass, field

from agentkit import splice
from agentkit.bench import Bench
from agentkit.core import (
    Context,
    Diagnosis,
    Event,
    Halt,
    Message,
    Reply,
    Spent,
    Step,
    Stop,
    ToolCall,
)
from agentkit.fallback import fallback_plan, spell_out
from agentkit.generation import THINKING

MAX_ATTEMPTS = 4
MAX_REPLANS = 2


@dataclass
class Attempts:
    """What has been tried on one step."""

    start: str  # its file when the step began
    code: str = ""  # the latest attempt
    source: str = ""  # its file with that attempt in it, until it has been judged
    errors: list[str] = field(default_factory=list)
    question: str = ""  # the reflection prompt that is to be sent next, if any
    repair: bool = False  # is the latest attempt worth repairing?
    diagnoses: list[Diagnosis] = field(default_factory=list)


class Guided:
    turn = Spent(model_calls=1, patches=1, test_runs=1)

    def __init__(self, bench: Bench) -> None:
        self.bench, self.parts, self.harness = bench, bench.parts, bench.harness
        self.sources = dict(bench.brief.sources)
        self.best = bench.evidence  # always about `self.sources`
        self.plan: list[Step] = []
        self.finished: list[Step] = []
        self.wave: list[Step] = []
        self.attempts: dict[Step, Attempts] = {}
        self.longest_prompt = 3 * bench.room - 20  # characters, as `size` counts them
        self.plans_made = 0
        self.given_up: set[str] = set()

    def ask(self, prompt: str, why: str) -> Reply:
        """An empty prompt is not sent, which is how planning or reflection is switched off."""
        return self.harness.ask((Message("user", prompt),), (), why) if prompt else Reply()

    # Plan

    def prepare(self) -> Stop | None:
        if self.plan:
            return None
        if self.plans_made:
            self.finished = [step for step in self.finished if not self.failures(step)]
            replans_left = MAX_REPLANS + 1 - self.plans_made
            self.plan = self.parts.replan(self.finished, self.propose, replans_left) or []
        else:
            self.plan = self.propose([])
        if not self.plan:
            return Stop("no_progress", f"No plan worked; {self.plans_made} were made.")
        self.attempts = {}
        lines = [
            f"{step.number}. {step.files[0]}: {step.function or 'whole file'}" for step in self.plan
        ]
        self.harness.note("plan", "\n".join(lines))
        return None

    def propose(self, finished: list[Step]) -> list[Step]:
        """Ask the model for a plan. If it is no good, make one from the goal and the failures."""
        task, brief = self.bench.task, self.bench.brief
        self.plans_made += 1
        failing = {name: self.failures(Step(0, "", (), name)) for name in brief.reach}
        suspects = {name: {f.test for f in found} for name, found in failing.items() if found}
        goal = "\n\n".join(filter(None, [task.goal, self.bench.instructions]))
        if places := [f"{home}: {name}" for name in suspects if (home := self.home(name))]:
            goal += f"\n\n{self.quote(self.best.failures)}\nThey reach {', '.join(places[:8])}"
        reply = self.ask(self.parts.planning_prompt(goal, list(task.editable), finished), "plan")
        steps = self.parts.parse_plan(THINKING.sub("", reply.text))
        problems = self.parts.validate_plan(
            steps, [*brief.files, *task.editable], list(brief.reach)
        )
        problems = problems or [p for step in steps if (p := self.obstacle(step))]
        # Repairing the same functions again is no new plan; rewriting their file is.
        spent = [n for n in suspects if n in self.given_up and self.home(n)]
        if not problems and all(step.function in spent for step in steps):
            problems = ["It repeats steps that have failed."]
        if not problems:
            return [spell_out(step, task.goal, self.sources[step.files[0]]) for step in steps]
        self.harness.note("plan rejected", " ".join(problems))
        whole = bool(spent) or self.plans_made > MAX_REPLANS
        return fallback_plan(task, self.sources, suspects, self.best, whole)

    def home(self, name: str) -> str:
        """The editable file that had this function when the run began, if any did."""
        sources, editable = self.bench.brief.sources, self.bench.task.editable
        return next((file for file in editable if splice.definition(sources[file], name)), "")

    def obstacle(self, step: Step) -> str | None:
        path = step.files[0]
        if refusal := self.bench.may_edit(path):
            return refusal
        if path not in self.sources:  # a person has just allowed it
            self.sources[path] = self.harness.read_file(path)
        home = self.home(step.function)
        if home and not splice.definition(self.sources[path], step.function):
            return f"{step.function} is in {home}, not in {path}."
        if not path.endswith(".py"):
            return f"{path} is not a Python file."
        return splice.syntax_error(path, self.sources[path])

    # Generate and reflect

    def reason(self, history: list[Message]) -> Reply:
        """Write the next wave's code, and answer with the calls that save and test it."""
        self.wave = self.parts.group_waves(self.plan)[0]
        calls = []
        for step in self.wave:
            path = step.files[0]
            tried = self.attempts.setdefault(step, Attempts(self.sources[path]))
            if problem := self.generate(step, tried):
                tried.errors.append(problem)
                self.bench.complain(problem)
            elif tried.source:
                args = json.dumps({"path": path, "content": tried.source})
                calls.append(ToolCall(f"write-{step.number}", "write_file", args))
        return Reply(tool_calls=(*calls, ToolCall("test", "run_tests")) if calls else ())

    def generate(self, step: Step, tried: Attempts) -> str | None:
        """Ask for a step's code and put it in `tried`, or return what was wrong with the reply."""
        path, name, brief = step.files[0], step.function, self.bench.brief
        contract = self.parts.write_contract(step, list(brief.imports))

        full = self.context(step, tried)

        def build(context: Context) -> str:
            if name:
                return self.parts.build_prompt(step.text, context, contract)
            # A file that the model is to rewrite is never cut from the prompt.
            return "\n\n".join([context.tools, full.files, *context.observations, step.text])

        try:
            prompt = self.parts.pack_prompt(build, full, self.longest_prompt)
        except ValueError as error:
            stop = Stop("budget_exhausted", f"The context window is too small. {error}")
            raise Halt(stop) from None
        reply = self.ask(prompt, f"write {name or path}")
        code = self.parts.extract_code(reply, name) if name else splice.last_block(reply)
        tried.code = code or ""
        if code is None:
            lacks = "was cut off" if reply.cut_off else f"had no code for {name or path}"
            return f"The reply {lacks}."
        if name:
            code = textwrap.dedent(code)  # a method often comes back indented
            if problems := self.parts.check_contract(splice.without_examples(code, name), contract):
                return " ".join(problems)
            source = splice.merge(self.sources[path], name, code, self.parts.replace_function)
        elif lost := splice.lost_names(self.sources[path], source := code):
            return f"The new {path} leaves out {', '.join(lost)}."
        if source == self.sources[path]:
            return f"The reply left {name or path} unchanged."
        tried.source = source
        return None

    def context(self, step: Step, tried: Attempts) -> Context:
        """A repair is shown the failed attempt; a fresh sample, the step's starting point."""
        path, name, brief = step.files[0], step.function, self.bench.brief
        outline = "\n".join(brief.outline)
        tools = [outline and f"The project already has these:\n```\n{outline}\n```"]
        source, observations = tried.start, []
        if tried.repair and tried.code:
            source = tried.code
            observations = [tried.errors[-1], *self.reflect(tried)]
        elif not name or splice.definition(source, name):  # a repair from the start
            observations = [self.quote(self.failures(step) or self.best.failures)]
        if len(source) > 2 * self.bench.room and name:
            source = splice.definition(source, name)
        shown = {path: source} if splice.has_code(source) else {}
        others = step.files[1:] if name else [f.test.split("::")[0] for f in self.best.failures[:1]]
        shown |= {file: self.sources[file] for file in others if file in self.sources}
        files = [f"{file} holds:\n```python\n{text.rstrip()}\n```" for file, text in shown.items()]
        tools = [text for text in [*tools, self.bench.instructions] if text]
        return Context("\n\n".join(tools), "\n\n".join(files), tuple(observations))

    def question(self, step: Step, tried: Attempts, traceback: str) -> str:
        error = tried.errors[-1]
        if fault := self.parts.locate_fault(traceback, list(step.files[:1])):
            error += f"\nThe error was raised in {fault}."
        return self.parts.reflection_prompt(step.text, tried.code, error, tried.diagnoses)

    def reflect(self, tried: Attempts) -> list[str]:
        reply = self.ask(tried.question, "reflect")
        diagnosis = self.parts.parse_diagnosis(THINKING.sub("", reply.text))
        if diagnosis is None:
            return []
        tried.diagnoses.append(diagnosis)
        return [f"Diagnosis: {diagnosis.cause} To repair it: {diagnosis.fix}"]

    # Test

    def review(self) -> None:
        """Keep the wave's patches if they helped. Then finish, retry or give up on each step."""
        evidence, before = self.bench.evidence, self.best
        patched = [step for step in self.wave if self.attempts[step].source]
        broke = set(before.passed) - set(evidence.passed) if patched else set()
        kept = bool(patched) and not broke and self.helped(patched)
        if kept:
            self.best = evidence
            self.sources |= {step.files[0]: self.attempts[step].source for step in patched}
        else:
            for path in [step.files[0] for step in patched]:
                self.harness.roll_back(path)
                self.bench.written.pop(path, None)
        for step in self.wave:
            tried, own = self.attempts[step], self.own_tests(step)
            failures = [f for f in evidence.failures if f.test in own | broke or "::" not in f.test]
            if own:
                done = own <= set(self.best.passed)
            else:  # its tests need later steps too, so it can only be judged on doing no harm
                in_place = step in patched and not broke
                existed = bool(splice.definition(tried.start, step.function))
                done = step != self.plan[-1] and (in_place or existed)
            if step in patched and not done:
                failures = failures or list(evidence.failures)
                tried.errors.append(self.quote(failures) if failures else self.bench.trouble())
            traceback = failures[0].traceback if step in patched and failures else ""
            # A small model's repairs of failed repairs drift, so after one, sample afresh.
            tried.source, tried.repair = "", kept or not tried.repair
            # With no traceback the code never ran, and the complaint already says why.
            reflects = traceback and tried.repair and not done
            tried.question = self.question(step, tried, traceback) if reflects else ""
            errors = [*tried.errors, ""] if done else tried.errors
            decision = self.parts.retry_or_escalate(
                errors, MAX_ATTEMPTS, tried.question, self.longest_prompt
            )
            if decision == "done":
                self.plan.remove(step)
                self.finished.append(step)
            elif decision != "retry":
                self.harness.note("escalate", f"{decision} at step {step.number}, so the plan ends")
                self.given_up.add(step.function)
                self.plan = []
                break
        self.wave = []

    def helped(self, patched: list[Step]) -> bool:
        """More tests pass or load, or a new function is in place for a later step to complete."""
        evidence, before = self.bench.evidence, self.best
        loaded = len(evidence.selected) - len(before.selected)
        if len(evidence.passed) > len(before.passed) or loaded > 0:
            return True
        changed = [f.message for f in evidence.failures] != [f.message for f in before.failures]
        return loaded == 0 and all(
            not self.own_tests(step)
            and step != self.plan[-1]
            and (changed or not splice.definition(self.sources[step.files[0]], step.function))
            for step in patched
        )

    def reached(self, step: Step, test: str) -> bool:
        return test.split("[")[0] in self.bench.brief.reach.get(step.function, ())

    def own_tests(self, step: Step) -> set[str]:
        """The tests that reach this step's function, and none that is still to be written."""
        later = [other for other in self.plan if other not in self.wave]
        return {
            test
            for test in self.harness.expected().tests
            if self.reached(step, test) and not any(self.reached(other, test) for other in later)
        }

    def failures(self, step: Step) -> list[Event]:
        return [f for f in self.best.failures if self.reached(step, f.test) or "::" not in f.test]

    def quote(self, failures: list[Event] | tuple[Event, ...]) -> str:
        lines = [f"{f.test}\n{self.parts.clip(f.message, 500)}" for f in failures[:2]]
        return "These tests fail:\n```\n" + "\n\n".join(lines) + "\n```"
