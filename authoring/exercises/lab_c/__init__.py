"""Lab C's exercises, a file each."""

from agentkit.course.exercises.exercise import Sheet

SHEET = Sheet(
    lesson="lab_c_reading_a_run",
    title="Reading a run",
)
