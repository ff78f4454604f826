"""Reads a field of a log that may hold anything. The wrong type reads as absent."""

import json
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def word(value: object) -> str:
    return value if isinstance(value, str) else ""


def amount(value: object) -> float | None:
    return value if (type(value) is int or type(value) is float) and 0 <= value < 1e15 else None


def whole(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 10**15 else None


def total(fields: object, *names: str) -> int | None:
    """The sum of some token counts, or None if there is none or one is damaged."""
    if not isinstance(fields, dict):
        return None
    counts = [amount(fields[name]) for name in names if fields.get(name) is not None]
    return int(sum(filter(None, counts))) if counts and None not in counts else None


def moment(value: object) -> float | None:
    """Seconds since 1970, from those, from milliseconds or from an ISO date."""
    if not isinstance(value, str):
        number = amount(value)
        return number / 1000 if number and number > 1e11 else number
    try:
        when = datetime.fromisoformat(value)
        return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


def parsed(value: object) -> Record:
    """An object, or the one that a string holds as JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return record(json.loads(value))
        except (ValueError, RecursionError):
            return {}
    return record(value)


def shown(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return "[nested too deeply to show]"


def arguments(args: Record) -> str:
    texts = ((name, shown(value)) for name, value in args.items())
    return "\n".join(name + (":\n" if "\n" in text else ": ") + text for name, text in texts)


def prose(content: object) -> str:
    """The text of a message's content: a string, a block or a list of blocks."""
    if content is None or isinstance(content, str):
        return content or ""
    return "\n".join(map(block_text, content if isinstance(content, list) else [content]))


def block_text(block: object) -> str:
    fields = record(block)
    if isinstance(fields.get("text"), str):
        return word(fields["text"])
    return "[an image]" if "image" in word(fields.get("type")) else shown(block)


def one_line(text: str, limit: int = 110) -> str:
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
