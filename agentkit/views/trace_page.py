"""One or two runs as a single HTML file, which loads nothing from anywhere."""

import base64
import hashlib
from collections.abc import Sequence

from agentkit.traces import Finding, Step, Trace
from agentkit.views import trace_text as words
from agentkit.views import trace_views as draw
from agentkit.views.blocks import safe

MOST_STEPS = 1500
ROOM = 2_000_000  # characters for each kind of text, shared among a run's steps

STYLE = """
:root { color-scheme: light dark; --paper: #fff; --ink: #1b1e23; --link: #0b5cb8 }
@media (prefers-color-scheme: dark) { :root { --paper: #15171b; --ink: #e4e6ea; --link: #7db8ff } }
body { margin: 0 auto; padding: 14px 24px; max-width: 1600px; background: var(--paper);
  color: var(--ink); font: 14px/1.45 system-ui, sans-serif }
h1 { font-size: 15px; margin: 0 0 10px; font-weight: 600 }
h1 span { font-weight: 400; font-size: 13px; opacity: .75; margin-left: 1em }
pre { font-family: ui-monospace, Consolas, monospace }
main, .work { display: grid; gap: 10px 28px; align-items: start;
  grid-template-columns: repeat(auto-fit, minmax(min(430px, 100%), 1fr)) }
main > *, .work > * { min-width: 0 }
.scrubber { display: flex; gap: 8px; align-items: center; margin: 12px 0 8px }
.scrubber input { flex: 1; min-width: 0 }
button { font: inherit; padding: 2px 10px }
.list { position: relative; max-height: 75vh; overflow: auto; border: 1px solid #8886;
  border-radius: 4px }
.two .list { height: 15em }
[data-step], summary { cursor: pointer }
[role=button] { color: var(--link); text-decoration: underline }
tr[data-step]:hover { background: #8882 !important }
tr[aria-current] { background: #8885 !important }
[role=img] [aria-current] { outline: 2px solid; outline-offset: -2px }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px }
"""

SCRIPT = """
for (const run of document.querySelectorAll("article")) {
  const slider = run.querySelector("input"), list = run.querySelector(".list");
  if (!slider) continue;
  const details = [...run.querySelectorAll("template")];
  const numbers = details.map(detail => Number(detail.dataset.number));
  const show = place => {
    slider.value = place;  // which keeps it in range
    const number = numbers[slider.value];
    slider.setAttribute("aria-valuetext", "step " + number);
    run.querySelector(".detail").replaceChildren(details[slider.value].content.cloneNode(true));
    for (const old of run.querySelectorAll("[aria-current]")) old.removeAttribute("aria-current");
    for (const now of run.querySelectorAll(`[data-step="${number}"]`))
      now.setAttribute("aria-current", "step");
    const row = list.querySelector("[aria-current]"), top = row.offsetTop - list.scrollTop;
    if (top < 0 || top + row.offsetHeight > list.clientHeight)
      list.scrollTop = row.offsetTop - list.clientHeight / 2;
  };
  const move = by => show(Number(slider.value) + by);
  const follow = event => {
    const target = event.target.closest("[data-step]");
    if (target) show(numbers.indexOf(Number(target.dataset.step)));
  };
  for (const link of run.querySelectorAll(":not([role=img]) > span[data-step]")) {
    link.tabIndex = 0;
    link.setAttribute("role", "button");
  }
  slider.addEventListener("input", () => move(0));
  for (const button of run.querySelectorAll("button"))
    button.addEventListener("click", () => move(Number(button.value)));
  run.addEventListener("click", follow);
  run.addEventListener("keydown", event => {
    const by = {ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1}[event.key];
    if (by && event.target === list) move(by);
    else if (["Enter", " "].includes(event.key) && event.target.dataset.step) follow(event);
    else return;
    event.preventDefault();
  });
  move(0);
}
"""


def page(traces: Sequence[Trace]) -> str:
    # Only this one script may run, and nothing may be fetched, whatever a log holds.
    digest = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{safe(" and ".join(trace.name for trace in traces))}: agentkit inspector</title>
<style>{STYLE}</style>
</head>
<body>
<h1>agentkit inspector<span>Click a step, or use the arrow keys on the slider.</span></h1>
<noscript>Opening a step needs JavaScript. The summary and the list do not.</noscript>
<main class="{"two" if len(traces) > 1 else "one"}">{"".join(map(article, traces))}</main>
<script>{SCRIPT}</script>
</body>
</html>
"""


def chosen(trace: Trace) -> list[Step]:
    """Of a long run: both ends, and each step that the summary points at, with its neighbours."""
    if len(trace.steps) <= MOST_STEPS:
        return list(trace.steps)
    pointed = [found.step for found in words.worst_first(trace)] + [trace.headline.step or 1]
    for repair in trace.repairs[-words.MOST_LISTED :]:
        pointed += [repair.failed, *repair.patches[:3], repair.rechecked or 1]
    numbers = {number + near for number in pointed for near in (-1, 0, 1)}
    numbers |= {step.number for step in words.timeline(trace, draw.CELLS)}
    numbers |= {step.number for step in words.ends(trace.steps, MOST_STEPS - len(numbers))}
    return [trace.steps[n - 1] for n in sorted(numbers) if 1 <= n <= len(trace.steps)]


def article(trace: Trace) -> str:
    steps = chosen(trace)
    if not steps:
        return f"<article>{draw.summary(trace)}</article>"
    longest = min(20_000, ROOM // len(steps))
    found: dict[int, list[Finding]] = {}
    for finding in trace.findings:
        found.setdefault(finding.step, []).append(finding)
    details = "".join(
        f'<template data-number="{step.number}">'
        f"{draw.detail(step, trace, found.get(step.number, []), longest)}</template>"
        for step in steps
    )
    limits = f"This page holds {len(steps):,} of the {len(trace.steps):,} steps. "
    limits *= len(steps) < len(trace.steps)
    limits += f"A text over {longest:,} characters is clipped, and marked where it is cut. "
    limits += "agentkit inspect FILE --step N shows any step in full."
    start = next((i for i, step in enumerate(steps) if step.number == trace.headline.step), 0)
    return f"""<article>{draw.summary(trace)}{draw.patch(trace)}
<div class="scrubber"><button value="-1">Previous</button>
<input type="range" aria-label="Step" min="0" max="{len(steps) - 1}" value="{start}">
<button value="1">Next</button></div>
<div class="work">
<div class="list" tabindex="0" role="group" aria-label="List of steps">
{draw.listing(trace, steps)}</div>
<div class="detail" aria-live="polite"></div>
</div>{draw.block(limits, "opacity:.75;font-size:12px;margin-top:8px")}{details}</article>"""
