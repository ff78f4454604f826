"""A trace in HTML, for the widget and the page. Whatever has `data-step` leads to that step."""

from collections.abc import Sequence
from html import escape

from agentkit.execution import clip
from agentkit.traces import Finding, Step, Trace
from agentkit.views import trace_text as words
from agentkit.views.blocks import (
    BLUE,
    GREEN,
    GREY,
    PRE,
    RED,
    VIOLET,
    View,
    code,
    folded,
    note,
    panel,
    safe,
)
from agentkit.views.terminal import plain

AMBER, TEAL = "225,155,30", "30,170,170"
PHASES = {"research": BLUE, "synthesis": AMBER, "verification": TEAL}
OUTCOMES = {"passed": GREEN, "failed": RED, "did not run": RED}
TEXT = "font-size:13px;line-height:1.45;overflow-wrap:anywhere"
CELL = "text-align:left;vertical-align:top;padding:1px 6px;border:none;max-width:none"
MONO = "font-family:var(--jp-code-font-family,ui-monospace,Consolas,monospace);font-size:12px"
SHORT = "white-space:nowrap;overflow:hidden;text-overflow:ellipsis"
CURRENT = f"background:rgba({GREY},.25)"
CELLS = 120  # in the timeline
SHOWN = 4  # failed checks, before the rest fold away


def block(inside: str, style: str = "") -> str:
    return f'<div style="{TEXT};{style}">{inside}</div>' if inside else ""


def link(number: int) -> str:
    return f'<span data-step="{number}">step {number}</span>'


def chip(phase: str) -> str:
    style = f"background:rgba({PHASES.get(phase, GREY)},.35);display:inline-block;width:18px"
    style += ";text-align:center;border-radius:3px;font-size:11px;font-weight:600"
    return f'<span title="{phase}" style="{style}">{words.LETTERS[phase]}</span>'


def headline(trace: Trace) -> str:
    verified = trace.headline.verified
    stopped_short = trace.ours and trace.stop_reason != "completed"
    colour = RED if verified is False else AMBER if stopped_short or not verified else GREEN
    lines = "".join(block(safe(line)) for line in words.explanation(trace))
    name = f'<b>{safe(trace.name)}</b> <span style="opacity:.75">{safe(words.about(trace))}</span>'
    warnings = "".join(block(f"<b>Warning:</b> {safe(text)}") for text in trace.warnings)
    return block(name) + panel(words.title(trace), colour, View(lines, "")).html + warnings


def timeline(trace: Trace, times: bool, current: int = 0) -> str:
    cells, steps = [], words.timeline(trace, CELLS)
    whole = len(steps) == len(trace.steps)
    for i, step in enumerate(steps):
        starts = i == 0 or steps[i - 1].phase != step.phase
        mark = words.MARKS[step.check.outcome] if step.check and whole else ""
        letter = words.LETTERS[step.phase] * (starts or len(steps) <= 70)
        edge = OUTCOMES.get(step.check.outcome, GREY) if step.check and whole else ""
        style = "flex:1;min-width:0;overflow:hidden"
        style += f";background:rgba({PHASES.get(step.phase, GREY)},.35)"
        style += f";box-shadow:inset 0 -4px rgb({edge})" * bool(edge)
        style += ";outline:2px solid;outline-offset:-2px" * (step.number == current)
        tip = escape(f"Step {step.number}: {step.phase}")
        text = letter + mark if len(steps) <= 24 else mark or letter
        cells.append(f'<span data-step="{step.number}" title="{tip}" style="{style}">{text}</span>')
    label = "Timeline of work phases, in order. The list of steps says the same in words."
    style = "display:flex;gap:1px;height:26px;line-height:24px;margin:8px 0 4px;font-size:11px"
    style += ";font-weight:600;text-align:center;white-space:nowrap"
    strip = f'<div role="img" aria-label="{label}" style="{style}">{" ".join(cells)}</div>'
    totals = [
        f"<div>{chip(t.phase)} <b>{t.phase}</b> {', '.join(words.spending(t, trace, times))}</div>"
        for t in trace.phases
    ]
    legend = block("".join(totals), "display:flex;flex-wrap:wrap;gap:2px 18px;font-size:12px")
    return strip + legend if cells else ""


def findings(trace: Trace) -> str:
    listed = words.worst_first(trace)
    lines = [f"⚠ {link(found.step)}: {safe(words.finding(found))}" for found in listed]
    if more := len(trace.findings) - len(listed):
        lines.append(f"… and {more:,} more, which --json lists")
    if not trace.ours:
        lines = lines or ["None."]
        lines.append(f'<span style="opacity:.75;font-size:12px">{words.HEURISTICS}</span>')
    return titled("Findings", "".join(map(block, lines)))


def repairs(trace: Trace) -> str:
    lines = [
        block("".join(link(p) if isinstance(p, int) else safe(p) for p in words.repair(repair)))
        for repair in trace.repairs[-words.MOST_LISTED :]
    ]
    if len(lines) > SHOWN + 1:
        earlier = f"{len(trace.repairs) - SHOWN:,} earlier ones"
        earlier += f" (the last {len(lines) - SHOWN})" * (len(trace.repairs) > len(lines))
        lines[:-SHOWN] = [folded(earlier, View("".join(lines[:-SHOWN]), "")).html]
    return titled("After each failed check", "".join(lines))


def titled(title: str, inside: str) -> str:
    return block(f"<b>{title}</b>{inside}", "margin-top:8px") if inside else ""


def summary(trace: Trace, times: bool = True, current: int = 0) -> str:
    return headline(trace) + timeline(trace, times, current) + findings(trace) + repairs(trace)


def listing(trace: Trace, steps: Sequence[Step], current: int = 0) -> str:
    """A line a step. A model's own words are quoted; commands and results are not."""
    flagged, rows = {found.step for found in trace.findings}, []
    for step in words.with_gaps(steps, len(trace.steps)):
        if isinstance(step, str):
            rows.append(f'<tr><td colspan="4" style="{CELL};opacity:.75">{step}</td></tr>')
            continue
        what = safe(step.summary)
        if step.tool:
            what = f'<span style="{MONO}">{what}</span>'
        elif not trace.ours and step.who != "harness":
            what = f"<i>“{what}”</i>"
        what = f'<span title="{escape(plain(step.summary))}" style="{SHORT}">{what}</span>'
        if result := words.outcome(step):
            tint = OUTCOMES.get(step.check.outcome, GREY) if step.check else AMBER
            style = f"background:rgba({tint},.16);border-radius:3px;padding:0 4px;{SHORT}"
            style += ";flex:1 0 45%;max-width:max-content"
            what += f' <span title="{escape(plain(result))}" style="{style}">{safe(result)}</span>'
        tight = f"{CELL};white-space:nowrap;width:1%"
        shade = CURRENT if step.number == current else "background:none"
        flag = "⚠ " * (step.number in flagged)
        rows.append(
            f'<tr data-step="{step.number}" style="{shade}">'
            f'<td style="{tight};text-align:right">{flag}{step.number}</td>'
            f'<td style="{tight};padding:1px 0">{chip(step.phase)}</td>'
            f'<td style="{tight};opacity:.75">{safe(words.who(step))}</td>'
            f'<td style="{CELL};max-width:0">'
            f'<div style="display:flex;gap:6px;align-items:baseline">{what}</div></td></tr>'
        )
    style = f"{TEXT};width:100%;margin:0;border-collapse:collapse;table-layout:auto;color:inherit"
    return f'<table aria-label="Steps" style="{style}"><tbody>{"".join(rows)}</tbody></table>'


def diff(text: str) -> View:
    lines = []
    for line in text.rstrip("\n").split("\n"):
        tint = "" if line.startswith(("+++ ", "--- ")) else {"+": GREEN, "-": RED}.get(line[:1])
        line = safe(line.removesuffix("\r"))
        lines.append(f'<span style="background:rgba({tint},.22)">{line}</span>' if tint else line)
    inside = "\n".join(lines)
    return View(f'<pre style="{PRE}">{inside}</pre>', text)


def patch(trace: Trace) -> str:
    return block(folded("The patch", diff(clip(trace.patch, 20_000))).html) if trace.patch else ""


def detail(step: Step, trace: Trace, found: Sequence[Finding], longest: int) -> str:
    parts = [block(f"<b>{safe(words.heading(step, trace))}</b>")]
    parts += [block(f"⚠ {safe(words.finding(finding))}") for finding in found]
    for kind, label, text in words.sections(step, trace, longest):
        if kind == "sent":
            view = folded(label, panel("Sent to the model", BLUE, code(text)))
        elif kind == "note":
            view = View(block(f"<b>{label}:</b> {safe(text)}", "margin:4px 0"), "")
        else:
            body = diff(text) if kind == "diff" else code(text)
            body = View(f'<div style="max-height:24em;overflow:auto">{body.html}</div>', "")
            colour = {"reply": VIOLET, "action": BLUE, "diff": AMBER}.get(kind, GREY)
            view = panel(label, colour, body, quoted=kind == "reply")
        parts.append(view.html)
    return block("".join(parts))


def still(traces: Sequence[Trace]) -> View:
    """For a notebook with no kernel. It holds no times, so it is the same on each run."""
    drawn = [
        summary(trace, times=False)
        + titled("Steps", listing(trace, words.ends(trace.steps, 60)))
        + patch(trace)
        for trace in traces
    ]
    hint = note("Run this cell in JupyterLab to open each step.")
    html = "".join(f'<div style="flex:1 1 380px;min-width:0">{one}</div>' for one in drawn)
    return View(
        f'<div style="display:flex;flex-wrap:wrap;gap:8px 24px">{html}</div>{block(hint.html)}',
        "\n\n".join(words.overview(trace, times=False, most=60) for trace in traces),
    )
