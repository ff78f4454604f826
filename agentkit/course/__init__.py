"""Everything that belongs to the course and not to the agent: tasks, exercises and checks."""
