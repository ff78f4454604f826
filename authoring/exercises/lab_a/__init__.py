"""Lab A's exercises, a file each."""

from agentkit.course.exercises.exercise import Sheet

SHEET = Sheet(
    lesson="lab_a_repair_contract",
    title="The repair contract",
)
