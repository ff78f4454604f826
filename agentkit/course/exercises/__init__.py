"""Finds the exercises, checks an answer to one, and shows the feedback."""
