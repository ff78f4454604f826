"""The same as answers.py, for the labs."""

RIGHT = {}

WRONG = {}
