"""The list of categories on the front page."""


def menu_line(category, count):
    return f"{category} ({count})"
