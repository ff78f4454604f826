"""Keeps API keys out of what is stored or shown."""

import functools
import json
import os
import re

KEY_NAME = re.compile(r"API_?KEY|ACCESS_KEY|_TOKEN$|SECRET|PASSWORD", re.IGNORECASE)
IN_ADDRESS = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?<=key=)[^&\s]+|(?<=token=)[^&\s]+", re.IGNORECASE)
names_a_key = functools.cache(KEY_NAME.search)  # asked of every variable, for every record


def redact(text: str, shortest: int = 12, quoted: bool = False) -> str:
    """Blank the value of each key in the environment. `quoted` is for text that is JSON.

    Short values are spared by default: "ollama" and "not-needed" are common stand-ins.
    """
    for name in filter(names_a_key, os.environ):
        if len(value := os.environ.get(name, "")) >= shortest and not value.isdigit():
            text = text.replace(json.dumps(value)[1:-1] if quoted else value, "[redacted]")
    return text


def redact_address(text: str) -> str:
    return IN_ADDRESS.sub("[redacted]", text)
