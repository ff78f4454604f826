"""The record through which the agent reaches its parts, so that any one can be swapped."""

from collections.abc import Callable
from dataclasses import dataclass

from agentkit import execution, generation, loop, planning, reflection, stopping
from agentkit.core import (
    Action,
    Classification,
    Contract,
    Decision,
    Diagnosis,
    Evidence,
    Execution,
    Message,
    Step,
    Stop,
)


@dataclass(frozen=True)
class Parts:
    """`Parts()` is the finished agent. `Parts(dispatch=mine)` has one function of your own."""

    update_history: Callable[..., list[Message]] = loop.update_history
    read_actions: Callable[..., list[Action]] = loop.read_actions
    dispatch: Callable[..., str] = loop.dispatch
    run_loop: Callable[..., Stop] = loop.run_loop
    fit_history: Callable[..., list[Message]] = loop.fit_history

    planning_prompt: Callable[..., str] = planning.planning_prompt
    parse_plan: Callable[..., list[Step]] = planning.parse_plan
    validate_plan: Callable[..., list[str]] = planning.validate_plan
    group_waves: Callable[..., list[list[Step]]] = planning.group_waves
    replan: Callable[..., list[Step] | None] = planning.replan

    write_contract: Callable[..., Contract] = generation.write_contract
    build_prompt: Callable[..., str] = generation.build_prompt
    pack_prompt: Callable[..., str] = generation.pack_prompt
    extract_code: Callable[..., str | None] = generation.extract_code
    check_contract: Callable[..., list[str]] = generation.check_contract

    run_with_timeout: Callable[..., Execution] = execution.run_with_timeout
    observe: Callable[..., str] = execution.observe
    clip: Callable[..., str] = execution.clip
    authorise_edit: Callable[..., str | None] = execution.authorise_edit
    read_report: Callable[..., Evidence] = execution.read_report

    locate_fault: Callable[..., str | None] = reflection.locate_fault
    reflection_prompt: Callable[..., str] = reflection.reflection_prompt
    parse_diagnosis: Callable[..., Diagnosis | None] = reflection.parse_diagnosis
    replace_function: Callable[..., str] = reflection.replace_function
    retry_or_escalate: Callable[..., Decision] = reflection.retry_or_escalate

    classify: Callable[..., Classification] = stopping.classify
    evidence_gate: Callable[..., str | None] = stopping.evidence_gate
    claims_done: Callable[..., bool] = stopping.claims_done
    combine_gates: Callable[..., str | None] = stopping.combine_gates
    check_budget: Callable[..., Stop | None] = stopping.check_budget
    detect_no_progress: Callable[..., Stop | None] = stopping.detect_no_progress
    write_handoff: Callable[..., str] = stopping.write_handoff
