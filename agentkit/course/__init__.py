"""What belongs to the course and not to the agent. Notebooks import the files at this level."""
