"""Helpers for text that people read."""


def humanize(key):
    """Turn a key such as "gift_cards" into "Gift cards"."""
    return key.replace("_", " ").capitalize()
