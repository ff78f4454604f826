"""A learner's progress, for the home page."""

from typing import TYPE_CHECKING

from agentkit.views.blocks import BLUE, GREEN, View, link, panel, stack, table

if TYPE_CHECKING:
    from agentkit.course.progress import Progress

MARKS = {"done": "✓", "begun": "◐", "not begun": "○"}


def progress_view(progress: "Progress") -> View:
    if stage := progress.next:
        verb = "Go on with" if stage.state == "begun" else "Next"
        way_on = panel(verb, BLUE, link(stage.title, stage.page))
    else:
        way_on = panel("✓ You have finished the course", GREEN)
    rows = [
        (link(s.title, s.page), f"{MARKS[s.state]} {s.state}", s.detail) for s in progress.stages
    ]
    return stack(way_on, table(["Notebook", "State", "So far"], rows))
