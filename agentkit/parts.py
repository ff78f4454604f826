"""The record through which the agent reaches its parts, so that any one can be swapped."""

from collections.abc import Callable
from dataclasses import dataclass

from agentkit import execution, generation, loop, planning, reflection, stopping
from agentkit.core import (
    Action,
    Budget,
    Classification,
    Context,
    Contract,
    Decision,
    Diagnosis,
    Evidence,
    Execution,
    Expected,
    Message,
    PytestRun,
    Reply,
    Runner,
    Spent,
    Step,
    Stop,
    Summary,
)

History = list[Message]
Reason = Callable[[History], Reply]
Act = Callable[[Reply], list[str]]
Update = Callable[[History, Reply, list[str]], History]
CheckStop = Callable[[History], Stop | None]
Plan = list[Step]


@dataclass(frozen=True)
class Parts:
    """`Parts()` is the finished agent. `Parts(dispatch=mine)` has one function of your own."""

    update_history: Update = loop.update_history
    read_actions: Callable[[Reply], list[Action]] = loop.read_actions
    dispatch: Callable[[Action, dict[str, Callable[..., str]]], str] = loop.dispatch
    run_loop: Callable[[History, Reason, Act, Update, CheckStop, int], Stop] = loop.run_loop
    fit_history: Callable[[History, int], History] = loop.fit_history

    planning_prompt: Callable[[str, list[str], Plan], str] = planning.planning_prompt
    parse_plan: Callable[[str], Plan] = planning.parse_plan
    validate_plan: Callable[[Plan, list[str], list[str]], list[str]] = planning.validate_plan
    group_waves: Callable[[Plan], list[list[Step]]] = planning.group_waves
    replan: Callable[[Plan, Callable[[Plan], Plan], int], Plan | None] = planning.replan

    write_contract: Callable[[Step, list[str]], Contract] = generation.write_contract
    build_prompt: Callable[[str, Context, Contract], str] = generation.build_prompt
    pack_prompt: Callable[[Callable[[Context], str], Context, int], str] = generation.pack_prompt
    extract_code: Callable[[Reply, str], str | None] = generation.extract_code
    check_contract: Callable[[str, Contract], list[str]] = generation.check_contract

    run_with_timeout: Callable[[Runner, str, float], Execution] = execution.run_with_timeout
    observe: Callable[[Execution], str] = execution.observe
    clip: Callable[[str, int], str] = execution.clip
    authorise_edit: Callable[[str, list[str]], str | None] = execution.authorise_edit
    read_report: Callable[[PytestRun], Evidence] = execution.read_report

    locate_fault: Callable[[str, list[str]], str | None] = reflection.locate_fault
    reflection_prompt: Callable[[str, str, str, list[Diagnosis]], str] = (
        reflection.reflection_prompt
    )
    parse_diagnosis: Callable[[str], Diagnosis | None] = reflection.parse_diagnosis
    replace_function: Callable[[str, str, str], str] = reflection.replace_function
    retry_or_escalate: Callable[[list[str], int, str, int], Decision] = reflection.retry_or_escalate

    classify: Callable[[Evidence, Expected], Classification] = stopping.classify
    evidence_gate: Callable[[Classification, str, str], str | None] = stopping.evidence_gate
    claims_done: Callable[[str], bool] = stopping.claims_done
    combine_gates: Callable[[list[Callable[[], str | None]]], str | None] = stopping.combine_gates
    check_budget: Callable[[Budget, Spent, Spent], Stop | None] = stopping.check_budget
    detect_no_progress: Callable[[list[str], list[Evidence], list[str]], Stop | None] = (
        stopping.detect_no_progress
    )
    write_handoff: Callable[[Summary], str] = stopping.write_handoff
