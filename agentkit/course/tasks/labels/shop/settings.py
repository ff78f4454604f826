"""The staff's settings page."""

from shop.text import humanize


def setting_line(key, value):
    return f"{humanize(key)}: {value}"
