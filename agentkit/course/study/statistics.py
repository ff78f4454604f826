"""Means and paired differences, with intervals from a bootstrap over tasks."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

from agentkit.course.study.outcomes import Outcome, Study, Thinking

RESAMPLES = 4000
PAIRS = [
    ("plain retry", "one call"),
    ("full agent", "one call"),
    ("full agent", "plain retry"),
    ("full agent", "no reflection"),
    ("full agent", "no model plan"),
]


@dataclass(frozen=True)
class Estimate:
    """A mean for each run, and its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Score:
    runs: int
    solved_runs: int
    solved: Estimate
    false_completions: Estimate
    visible_fail: int  # false completions that the visible tests would have caught
    only_held_back_fail: int  # and those that they would not
    calls: Estimate
    tokens: Estimate
    cut_off: int
    thinking: Thinking


@dataclass(frozen=True)
class Difference:
    """`arm` minus `other`, on the same task and seed."""

    arm: str
    other: str
    won: int  # runs that only `arm` solved
    lost: int
    solved: Estimate
    calls: Estimate
    tokens: Estimate


@dataclass(frozen=True)
class Summary:
    model: str
    temperature: float | None
    date: str
    seeds: int
    arms: dict[str, Score]
    differences: tuple[Difference, ...]
    tasks: dict[str, dict[str, int]]  # for each task, the runs that each arm solved


def estimate(values: Sequence[tuple[str, int]]) -> Estimate:
    """Each value comes with its task. Runs of one task are alike, so whole tasks are redrawn."""
    totals: Counter[str] = Counter()
    for task, value in values:
        totals[task] += value
    pool, draw = [totals[task] for task in sorted(totals)], random.Random(0)
    sums = sorted(sum(draw.choices(pool, k=len(pool))) for _ in range(RESAMPLES))
    tail, runs = RESAMPLES // 40, len(values)
    return Estimate(sum(pool) / runs, sums[tail] / runs, sums[-1 - tail] / runs)


def score(runs: list[Outcome]) -> Score:
    def mean(of: Callable[[Outcome], int]) -> Estimate:
        return estimate([(run.task, of(run)) for run in runs])

    return Score(
        runs=len(runs),
        solved_runs=sum(run.solved for run in runs),
        solved=mean(lambda run: run.solved),
        false_completions=mean(lambda run: run.claimed and not run.solved),
        visible_fail=sum(run.claimed and not run.visible for run in runs),
        only_held_back_fail=sum(run.claimed and run.visible and not run.held_back for run in runs),
        calls=mean(lambda run: run.calls),
        tokens=mean(lambda run: run.tokens),
        cut_off=sum(run.cut_off for run in runs),
        thinking=Thinking(*map(sum, zip(*(astuple(run.thinking) for run in runs), strict=True))),
    )


def difference(ours: list[Outcome], theirs: list[Outcome]) -> Difference:
    twins = {(run.task, run.seed): run for run in theirs}
    pairs = [(run, twins[run.task, run.seed]) for run in ours]

    def gap(of: Callable[[Outcome], int]) -> Estimate:
        return estimate([(a.task, of(a) - of(b)) for a, b in pairs])

    return Difference(
        arm=ours[0].arm,
        other=theirs[0].arm,
        won=sum(a.solved > b.solved for a, b in pairs),
        lost=sum(a.solved < b.solved for a, b in pairs),
        solved=gap(lambda run: run.solved),
        calls=gap(lambda run: run.calls),
        tokens=gap(lambda run: run.tokens),
    )


def summarise(study: Study) -> Summary:
    runs: dict[str, list[Outcome]] = {}
    tasks: dict[str, dict[str, int]] = {}
    for run in study.outcomes:
        runs.setdefault(run.arm, []).append(run)
        solved = tasks.setdefault(run.task, {})
        solved[run.arm] = solved.get(run.arm, 0) + run.solved
    return Summary(
        model=study.model,
        temperature=study.temperature,
        date=study.date,
        seeds=len({run.seed for run in study.outcomes}),
        arms={arm: score(outcomes) for arm, outcomes in runs.items()},
        differences=tuple(difference(runs[a], runs[b]) for a, b in PAIRS if {a, b} <= set(runs)),
        tasks=tasks,
    )
