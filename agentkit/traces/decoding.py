"""From a file to JSON records, keeping as much of a damaged file as can be read."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentkit.core import InputError
from agentkit.traces.fields import Record

LARGEST = 200 << 20
DAMAGE = (ValueError, RecursionError)
GAP = re.compile(r"[\s,:\ufeff]*")
LINE = re.compile(r"[^\r\n]+")
SPREAD_OUT = re.compile(r"\s*(?:\[\s*\{|\{[ \t]*[\r\n])")
value_at = json.JSONDecoder(strict=False).raw_decode


def text_of(path: Path, warnings: list[str]) -> str:
    try:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Give a log, or the folder of a run.")
        if path.stat().st_size > LARGEST:
            raise InputError(
                f"{path} is over the limit of {LARGEST >> 20} MB. "
                "Copy its last lines to another file, and inspect that."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a copy of it.") from None
    encoding = json.detect_encoding(data)
    try:  # an incremental decoder forgives a file that ends in the middle of a character
        return codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeError:
        warnings.append(f"Some bytes are not {encoding.upper()}, and were replaced.")
        return data.decode(encoding, "replace")


def past_gap(text: str, at: int) -> int:
    gap = GAP.match(text, at)
    return gap.end() if gap else at


def values(text: str, at: int, into: list[Any]) -> int:
    """Read values up to a closing bracket or the end. Any before an error are kept."""
    while (at := past_gap(text, at)) < len(text) and text[at] != "]":
        value, at = value_at(text, at)
        into.append(value)
    return at + 1


def first_object(text: str) -> tuple[Record, str]:
    """The object that the text opens with, or as much of it as is whole, and any warning."""
    at = past_gap(text, 0)
    if text[at : at + 1] != "{":
        return {}, ""
    found: Record = {}
    try:
        at += 1
        while text[(at := past_gap(text, at))] != "}":
            key, at = value_at(text, at)
            at = past_gap(text, at)
            if text[at] == "[":
                found[str(key)] = []
                at = values(text, at + 1, found[str(key)])
            else:
                found[str(key)], at = value_at(text, at)
    except (*DAMAGE, IndexError):
        return found, "The file is cut off or damaged. Only what comes before that is shown."
    more = past_gap(text, at + 1) < len(text)
    return found, "Skipped: text after the end of the log." * more


def records(text: str, warnings: list[str]) -> Iterator[Record]:
    """One record a line; or a list of them, or several lines each, as jq leaves them."""
    if SPREAD_OUT.match(text):
        found: list[Any] = []
        try:
            at = past_gap(text, 0)
            values(text, at + (text[at] == "["), found)
        except DAMAGE:
            warnings.append("The file is cut off or damaged. Only what comes before is shown.")
        yield from (value if isinstance(value, dict) else {} for value in found)
        return
    bad, first, last, any_read = 0, 0, 0, False
    for line in LINE.finditer(text):
        if not (content := line[0].strip(" \t\0\x1a\ufeff")):
            continue
        try:
            value, end = value_at(content) if content[0] == "{" else (None, 0)
        except DAMAGE:
            value, end = None, 0
        if value is not None:
            any_read = True
            yield value
        if end < len(content):
            bad, first, last = bad + 1, first or line.start() + 1, line.end()
            if bad > 1000 and not any_read:
                return
    if bad == 1 and past_gap(text, last) == len(text):
        warnings.append("Skipped: the last line, which is cut off. The run may have gone on.")
    elif bad:
        number = text.count("\n", 0, first) + 1
        others = f" and {bad - 1} more" * (bad > 1)
        warnings.append(f"Skipped: line {number}{others}, not readable as a JSON record.")
