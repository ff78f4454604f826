"""The solutions to the labs' exercises: tools for the engineer, and not parts of the agent."""
