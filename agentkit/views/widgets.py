"""Controls that re-run real code."""

from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display

from agentkit.views.blocks import RED, View, code, note, panel, stack


def explore(draw: Callable[..., View], **controls: Any) -> None:
    """Call `draw` with the controls' values, and again whenever one of them changes."""

    def current() -> View:
        return draw(**{name: control.value for name, control in controls.items()})

    def redraw(_: object) -> None:
        status.value = "Running…"
        try:
            picture = current()
        except Exception as error:  # in a callback it would otherwise vanish without a word
            picture = panel("That raised an error", RED, code(f"{type(error).__name__}: {error}"))
        screen.value, status.value = picture._repr_mimebundle_()["text/html"], ""

    first = current()
    screen, status = html_widget(first), ipywidgets.Label()
    for name, control in controls.items():
        control.description = control.description or name.replace("_", " ")
        control.style.description_width = "initial"
        if hasattr(control, "continuous_update"):
            control.continuous_update = False
        if hasattr(control, "indent"):
            control.indent, control.layout.width = False, "auto"
        control.observe(redraw, "value")
    row = ipywidgets.HBox(
        [*controls.values(), status], layout={"flex_flow": "row wrap", "grid_gap": "0 1em"}
    )
    values = ", ".join(f"{name}={control.value!r}" for name, control in controls.items())
    still = stack(
        note(f"Run this cell in JupyterLab to change the controls. Shown for {values}."), first
    )
    show_widget(ipywidgets.VBox([row, screen]).add_class("agentkit-explore"), still)


def html_widget(view: View) -> Any:
    """With JupyterLab's own class, so that tables and code look as they do in other outputs."""
    return ipywidgets.HTML(view._repr_mimebundle_()["text/html"]).add_class("jp-RenderedHTMLCommon")


def show_widget(widget: Any, still: View) -> None:
    """Where there is no kernel, as on GitHub, `still` stands in for the widget."""
    display(widget._repr_mimebundle_() | still._repr_mimebundle_(), raw=True)  # type: ignore[no-untyped-call]
