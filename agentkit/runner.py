"""Starts and resumes runs: puts an agent in a harness, and always leaves a handoff."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agentkit.agent import DRIVERS, run_agent
from agentkit.core import Budget, Evidence, Halt, InputError, Model, Spent, Stop, Task
from agentkit.files import revision_of, sole_user, write_whole
from agentkit.harness.host import Approver, Host
from agentkit.harness.journal import FORMAT, VERSION, Journal, Record, Watcher
from agentkit.harness.meter import Ledger, Meter
from agentkit.harness.own_agent import Served, run_own_agent
from agentkit.harness.project import check_task, snapshot
from agentkit.harness.remote import handoff_inside, run_inside
from agentkit.harness.report import summarise
from agentkit.harness.steps import Diverged, Steps, this_leg
from agentkit.harness.workspace import Workspace, readable
from agentkit.inside import crashed
from agentkit.models import describe, load_model
from agentkit.parts import Parts
from agentkit.redaction import redact
from agentkit.sandbox import Box, Sandbox, best_box
from agentkit.stopping import write_handoff
from agentkit.wire import decode, encode
from agentkit.world import World

# Parts to run here, or the source of a learner's functions, by name, to run in the sandbox.
# If one is called "agent", it takes the place of our wiring too.
Agent = Parts | Mapping[str, str]


@dataclass(frozen=True)
class Result:
    stop: Stop
    spent: Spent
    patch: str = field(repr=False)
    files: dict[str, str] = field(repr=False)  # the changed files, as they are now
    evidence: Evidence | None = field(repr=False)
    handoff: str = field(repr=False)
    trace: list[Record] = field(repr=False)


def run(
    task: Task,
    model: Model | str | None = None,
    *,
    driver: str = "guided",
    budget: Budget | None = None,
    parts: Agent | None = None,
    box: Box | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    approve: Approver | None = None,
    watch: Watcher | None = None,
) -> Result:
    """Work on a copy of the task's folder. Without `out`, nothing is left on disk to resume."""
    if driver not in DRIVERS:
        raise InputError(f"There is no driver {driver!r}. Choose from {', '.join(DRIVERS)}.")
    check_task(task, Path(task.folder))
    files, budget = snapshot(Path(task.folder)), budget or Budget()
    model = model if callable(model) else load_model(model)
    with contextlib.ExitStack() as stack:
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory(prefix="agentkit-")))
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} is in use. Resume the run in it, or choose another --out.")
        box = stack.enter_context(ready(box, model))
        stack.enter_context(sole_user(folder / ".lock", f"The run in {folder}"))
        Workspace(folder).create(files)
        journal = Journal(folder / "trace.jsonl", watch)
        settings = {"driver": driver, "seed": seed, "own_parts": own(parts)}
        opening = {"format": FORMAT, "version": VERSION, "revision": revision_of(files)}
        journal.append(
            "start", **opening, afresh=True, **header(task, budget, model, box, settings)
        )
        return drive(journal, model, box, parts, approve)


def resume(
    out: str | os.PathLike[str],
    model: Model | str | None = None,
    *,
    budget: Budget | None = None,
    task: Task | None = None,
    parts: Agent | None = None,
    box: Box | None = None,
    approve: Approver | None = None,
    watch: Watcher | None = None,
) -> Result:
    """Continue the run in `out`. What it has spent counts against the new budget too."""
    folder = Path(out)
    agreed(folder)  # a wrong folder is refused before a lock file is left in it
    with sole_user(folder / ".lock", f"The run in {folder}"):
        journal = Journal(folder / "trace.jsonl", watch)
        journal.load()
        old_task, old_budget, settings = terms(journal)
        task, budget = task or old_task, budget or old_budget
        check_task(task, folder / "workspace")
        if box is None and not settings["isolated"] and settings["live"]:
            raise InputError("This run was not in a sandbox. Pass --not-a-sandbox again to go on.")
        if settings["own_parts"] and parts is None:
            raise InputError("This run used your own parts. Pass --agent FOLDER again to go on.")
        if model is None:
            model = load_model(settings["model"], settings["api_base"], settings["temperature"])
        model = model if callable(model) else load_model(model)
        with ready(box, model) as box:
            revision = revision_of(Workspace(folder).files())
            same = task == old_task and box.isolated == settings["isolated"]
            same &= "agent" not in own(parts)  # a learner's own agent keeps its own state
            afresh = not (same and can_replay(this_leg(journal.records), revision))
            settings = header(task, budget, model, box, settings | {"own_parts": own(parts)})
            journal.append(
                "resume", afresh=afresh, revision=revision, torn=journal.torn, **settings
            )
            return drive(journal, model, box, parts, approve)


def agreed(out: Path) -> tuple[Task, Budget, Record]:
    """The task, budget and settings that a stored run last had."""
    journal = Journal(out / "trace.jsonl")
    journal.load()
    if not all((out / name).is_dir() for name in ("workspace", ".original")):
        raise InputError(f"{out} lacks workspace or .original. Restore it, or start a new run.")
    return terms(journal)


def terms(journal: Journal) -> tuple[Task, Budget, Record]:
    last = journal.latest("start", "resume")
    try:
        return decode(Task, last["task"]), decode(Budget, last["budget"]), dict(last["settings"])
    except (KeyError, TypeError) as error:
        raise InputError(f"{journal.path} is damaged ({error}). Start a new run.") from None


def can_replay(leg: list[Record], revision: str) -> bool:
    """Can the agent pick up its train of thought? Not if the files moved, or it was a dead end."""
    known = [record["revision"] for record in leg if "revision" in record][-1:]
    steps = [record for record in leg if record["type"] in ("intent", "result")]
    known += [record["after"] for record in steps[-1:] if "after" in record]  # killed mid-write
    dead_end = leg[-1]["type"] == "stop" and not leg[-1]["cut_short"]
    return revision in known and not dead_end and not any(r.get("redacted") for r in leg)


def drive(
    journal: Journal, model: Model, box: Box, parts: Agent | None, approve: Approver | None
) -> Result:
    task, budget, settings = terms(journal)
    workspace, parts = Workspace(journal.path.parent), Parts() if parts is None else parts
    ledgers = [record["ledger"] for record in journal.records if "ledger" in record]
    meter = Meter(budget, decode(Ledger, ledgers[-1]) if ledgers else Ledger())
    if journal.records[-1]["afresh"]:
        meter.progressed(0)
    interrupted, handoff = False, ""
    try:
        host = Host(task, model, box, workspace, Steps(journal, meter), settings["seed"], approve)
        if isinstance(parts, Parts):
            stop = decode(Stop, encode(run_agent(task, budget, host, parts, settings["driver"])))
        elif "agent" in parts:
            host.brief()  # so that the harness knows for itself what a pass must show
            with best_box() as guest:
                ending = run_own_agent(task, budget, Served(host), World, parts, guest)
            stop, handoff = ending.stop, ending.handoff
        else:
            stop = run_inside(task, budget, host, parts, settings["driver"])
    except Diverged:
        again = header(task, budget, model, box, settings)
        journal.append("resume", afresh=True, revision=revision_of(workspace.files()), **again)
        return drive(journal, model, box, parts, approve)
    except Halt as halt:
        stop = halt.stop
    except KeyboardInterrupt:
        stop, interrupted = Stop("blocked", "Interrupted by Ctrl-C.", "Resume when ready."), True
    except (InputError, OSError) as error:
        stop = Stop("blocked", str(error))
    except Exception as error:
        stop = crashed(error)

    ledger = meter.ledger
    summary = summarise(task, stop, journal.records, workspace, budget, ledger)
    if summary.stop.reason != stop.reason:  # the agent's own account has been overruled
        handoff = ""
    with contextlib.suppress(Exception):  # a broken part must not cost the run its handoff
        if isinstance(parts, Parts):
            handoff = parts.write_handoff(summary) + ""
        elif "write_handoff" in parts and not handoff:
            handoff = handoff_inside(summary, parts["write_handoff"])
    handoff = handoff or write_handoff(summary)
    write_whole(workspace.out / "patch.diff", workspace.patch())
    write_whole(workspace.out / "handoff.md", redact(handoff).encode("utf-8", "backslashreplace"))
    waiting = [r for r in journal.records if r["type"] in ("intent", "result", "note")][-1:]
    asking = any(r["type"] == "intent" and r["action"] == "ask" for r in waiting)
    cut_short = interrupted or asking or summary.stop.reason in ("budget_exhausted", "completed")
    journal.append("stop", **encode(summary.stop), cut_short=cut_short, ledger=encode(ledger))
    files = {path: readable(new or b"") or "" for path, (_, new) in workspace.changes().items()}
    return Result(
        summary.stop, ledger.spent, summary.patch, files, summary.evidence, handoff, journal.records
    )


def header(task: Task, budget: Budget, model: Model, box: Box, settings: Record) -> Record:
    where = {"box": box.label, "isolated": box.isolated, "python": getattr(box, "python", "")}
    return {
        "task": encode(task),
        "budget": encode(budget),
        "settings": settings | describe(model) | where,
    }


def own(parts: Agent | None) -> list[str]:
    return sorted(parts) if isinstance(parts, Mapping) else []


@contextlib.contextmanager
def ready(box: Box | None, model: Model) -> Iterator[Box]:
    """Use the caller's box, or one of our own. A live model's code never falls back unasked."""
    with contextlib.ExitStack() as stack:
        box = box or stack.enter_context(Sandbox() if describe(model)["live"] else best_box())
        box.warm_up()
        yield box
