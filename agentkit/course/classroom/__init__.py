"""Handing in and grading."""
