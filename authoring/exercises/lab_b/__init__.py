"""Lab B's exercises, a file each."""

from agentkit.course.exercises.exercise import Sheet

SHEET = Sheet(
    lesson="lab_b_budgets_and_resume",
    title="Budgets and resume",
)
