"""The home page's progress table, and its button for handing in."""

from collections.abc import Callable

from agentkit.core import InputError
from agentkit.course.saved.progress import Progress
from agentkit.views.blocks import BLUE, GREEN, RED, View, link, note, panel, stack, table

MARKS = {"done": "✓", "begun": "◐", "not begun": "○"}


def progress_view(progress: Progress) -> View:
    if stage := progress.next:
        verb = "Go on with" if stage.state == "begun" else "Next"
        way_on = panel(verb, BLUE, link(stage.title, stage.page))
    else:
        way_on = panel("✓ You have finished the course", GREEN)
    rows = [
        (link(s.title, s.page), f"{MARKS[s.state]} {s.state}", s.detail) for s in progress.stages
    ]
    return stack(way_on, table(["Notebook", "State", "So far"], rows))


def show_hand_in(write: Callable[[str], tuple[str, str]]) -> None:
    """`write` takes a name, and returns the name of the file that it wrote and what that holds."""
    import ipywidgets  # late, since `agentkit start` needs only the table

    from agentkit.views.widgets import html_widget, show_widget

    def click(_: object) -> None:
        try:
            file, contents = write(name.value)
            where = f"Hand in {file}, from your course folder. To download it, right-click it in "
            result = panel("✓ Written", GREEN, note(contents), note(f"{where}the file browser."))
        except (InputError, OSError) as error:
            result = panel("✗ Not written", RED, note(str(error)))
        screen.children = [html_widget(result)]

    name, screen = ipywidgets.Text(description="Your name"), ipywidgets.VBox()
    button = ipywidgets.Button(description="Write my submission", layout={"width": "auto"})
    button.on_click(click)
    still = note(
        "Run this cell in JupyterLab for the button, or use `agentkit submit --name NAME`."
    )
    show_widget(ipywidgets.VBox([ipywidgets.HBox([name, button]), screen]), still)
