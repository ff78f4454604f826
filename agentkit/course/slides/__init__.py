"""Slides, made from the lessons."""
