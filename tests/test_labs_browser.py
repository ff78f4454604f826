"""Each lab's widget really runs the agent again, even after Run All has reached the last cell."""

import pytest
from browser import PANEL, course_page, open_notebook, run_all

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


def test_each_labs_widget(tmp_path, sandbox):
    with course_page(tmp_path) as page:

        def output_of(lab, code):
            open_notebook(page, f"exercises/{lab}.ipynb")
            run_all(page)
            return page.locator(f"{PANEL} .jp-CodeCell", has_text=code).locator(".jp-OutputArea")

        terms = output_of("lab_a_repair_contract", "explore(on_terms")
        expect(terms).to_contain_text("limit on test runs")
        terms.locator(".noUi-handle").nth(1).press("ArrowRight")
        expect(terms).to_contain_text("completed")

        cut = output_of("lab_b_budgets_and_resume", "explore(cut_and_resume")
        expect(cut.locator("td")).to_have_text(["3", "3", "4", "completed"])
        cut.locator(".noUi-handle").press("ArrowLeft")
        expect(cut.locator("td")).to_have_text(["2", "4", "4", "completed"])

        research = output_of("lab_c_reading_a_run", "research_control(research=")
        marks = research.locator("table").first.locator("td")
        expect(marks).to_have_text(["✓ yes", "✓ yes", "✗ no"])
        research.locator(".noUi-handle").nth(1).press("ArrowLeft")  # another seed
        expect(marks).to_have_text(["✓ yes", "✗ no", "✓ yes"])
