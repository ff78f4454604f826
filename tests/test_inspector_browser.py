"""Scrubs the inspector's page in headless Chromium."""

import pytest
from browser import FLAGS, chromium
from test_traces import EDIT, FAIL, PASS, claude_code, mini, text_of

from agentkit.cli import main

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

MARKUP = '</template></script><img src="x.png"><script>document.title="ran"</script> $x$ \x1b[2J'


def test_the_page(tmp_path):
    logs = {
        "a.json": mini([FAIL, (f"echo '{MARKUP}'", MARKUP, 0), EDIT]),
        "b.jsonl": claude_code([EDIT, PASS]),
    }
    for name, log in logs.items():
        (tmp_path / name).write_text(text_of(log), encoding="utf-8")
    file, executable = tmp_path / "run.html", chromium()
    assert main(["inspect", *(str(tmp_path / name) for name in logs), "--html", str(file)]) == 0
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=executable, args=FLAGS).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        left, right = page.locator("article").all()
        detail = left.locator(".detail")
        expect(detail).to_contain_text("Finished with no check after this edit")
        left.get_by_role("slider").press("ArrowLeft")
        expect(detail).to_contain_text(MARKUP.replace("\x1b", "\\x1b"))
        left.get_by_role("button", name="step 2").press("Enter")
        expect(detail).to_contain_text("1 failed, 2 passed")
        left.locator(".list").press("ArrowUp")
        expect(detail).to_contain_text("Step 1 of 4")
        right.locator("tr").nth(1).click()
        expect(right.locator(".detail")).to_contain_text("Step 2 of 3 · synthesis")
        expect(detail).to_contain_text("Step 1 of 4")
        assert (requests, errors, page.locator("img").count()) == ([file.as_uri()], [], 0)
