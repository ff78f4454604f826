"""Drawing that knows nothing of the course. Text from a model or a learner stays text."""
