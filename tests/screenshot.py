"""Takes the README's picture from a real JupyterLab: `python tests/screenshot.py`."""

import tempfile
from pathlib import Path

from browser import PANEL, answer, command, course_page, open_notebook, run_to
from helpers import ROOT

ATTEMPT = """from agentkit.core import Message


def update_history(history, reply, observations):
    calls = reply.tool_calls
    return history + [Message("tool", text, call_id=calls[0].id) for text in observations]"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, course_page(Path(home), height=640) as page:
        open_notebook(page, "exercises/01_loop.ipynb")
        command(page, "application:toggle-left-area")
        run_to(page, "begin()")
        answer(page, "update_history", ATTEMPT).get_by_text("not yet").wait_for()
        cell = page.locator(f"{PANEL} .jp-CodeCell", has_text="%%exercise update_history")
        page.wait_for_timeout(1000)  # running a cell scrolls on to the next
        cell.evaluate("cell => cell.scrollIntoView()")
        page.screenshot(path=ROOT / "docs" / "screenshot.png")
