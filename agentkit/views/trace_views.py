"""A trace in HTML. The layout is in templates/trace.html; this chooses its colours and signs."""

from collections.abc import Iterator, Sequence

from agentkit.execution import clip
from agentkit.traces import Step, Trace
from agentkit.views import trace_text as words
from agentkit.views.blocks import BLUE, GREEN, GREY, RED, VIOLET, View, code
from agentkit.views.rendering import macros

AMBER, TEAL = "225,155,30", "30,170,170"
PHASES = {
    "research": BLUE,
    "synthesis": AMBER,
    "verification": TEAL,
    "other": GREY,
    "unknown": GREY,
}
OUTCOMES = {"passed": GREEN, "failed": RED, "did not run": RED, "unknown": GREY}
SECTIONS = {"sent": BLUE, "reply": VIOLET, "action": BLUE, "output": GREY, "diff": AMBER}
CELLS = 120  # in the timeline
SHOWN = 4  # failed checks, before the rest fold away
LONGEST = 20_000  # characters of one text
STILL_STEPS = 60


def colour_of(trace: Trace) -> str:
    if trace.headline.verified is False:
        return RED
    in_doubt = trace.ours and (trace.stop_reason != "completed" or trace.warnings)
    return GREEN if trace.headline.verified and not in_doubt else AMBER


def cells(trace: Trace) -> Iterator[tuple[Step, str, str]]:
    """Each cell of the timeline: its step, what fits in it, and the colour of its check."""
    steps = words.timeline(trace, CELLS)
    for i, step in enumerate(steps):
        letter = mark = colour = ""
        if len(steps) <= 70 or i == 0 or steps[i - 1].phase != step.phase:
            letter = words.LETTERS[step.phase]
        if step.check and len(steps) == len(trace.steps):
            mark, colour = words.MARKS[step.check.outcome], OUTCOMES[step.check.outcome]
        yield step, letter + mark if len(steps) <= 24 else mark or letter, colour


def flagged_steps(trace: Trace) -> set[int]:
    return {found.step for found in trace.findings}


def diff_lines(patch: str) -> Iterator[tuple[str, str]]:
    for line in patch.rstrip("\n").split("\n"):
        colour = (
            "" if line.startswith(("+++ ", "--- ")) else {"+": GREEN, "-": RED}.get(line[:1], "")
        )
        yield line.removesuffix("\r"), colour


HTML = macros(
    "trace.html",
    words=words,
    clip=clip,
    code=code,
    colour_of=colour_of,
    cells=cells,
    flagged_steps=flagged_steps,
    diff_lines=diff_lines,
    AMBER=AMBER,
    PHASES=PHASES,
    OUTCOMES=OUTCOMES,
    SECTIONS=SECTIONS,
    SHOWN=SHOWN,
    LONGEST=LONGEST,
)


def still(traces: Sequence[Trace]) -> View:
    texts = [words.overview(trace, times=False, most=STILL_STEPS) for trace in traces]
    return View(HTML.still(traces, STILL_STEPS), "\n\n".join(texts))
