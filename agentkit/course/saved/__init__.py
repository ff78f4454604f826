"""The learner's own folder: their copy of the course, their answers and their progress."""
