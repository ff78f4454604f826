"""Files as people save them: any encoding, either line ending, and back again unchanged."""

import codecs
import contextlib
import difflib
import hashlib
import io
import os
import re
import tempfile
import tokenize
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from agentkit.core import InputError

ENDING = re.compile(r"\r\n?|\n")  # the three that Python accepts


def encoding_of(data: bytes) -> str:
    """Go by a BOM or a coding comment; failing those, UTF-8; failing that, Windows' default."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        declared = "utf-16"
    else:
        try:
            declared = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        except SyntaxError:
            declared = "utf-8"
    for encoding in (declared, "cp1252"):
        try:
            data.decode(encoding)
        except (UnicodeError, LookupError):
            continue
        return encoding
    return "latin-1"


def to_text(data: bytes) -> str:
    return ENDING.sub("\n", data.decode(encoding_of(data)))


def to_bytes(text: str, like: bytes = b"") -> bytes:
    """Encode text with the encoding, BOM and line endings of the file that it replaces."""
    encoding = encoding_of(like)
    old = like.decode(encoding)
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    was = ENDING.findall(old)
    endings = [max(("\n", "\r\n", "\r"), key=was.count)] * (len(lines) - 1)
    if len(set(was)) > 1:  # a line that stays keeps its own, or the patch would touch it
        matcher = difflib.SequenceMatcher(None, ENDING.split(old)[:-1], lines[:-1])
        for before, after, count in matcher.get_matching_blocks():
            endings[after : after + count] = was[before : before + count]
    return "".join(map(str.__add__, lines, [*endings, ""])).encode(encoding)


def is_inside(path: str) -> bool:
    """Is this a relative path that stays in its folder, on Windows as well?"""
    parsed = PureWindowsPath(path)
    return (
        bool(parsed.parts) and not parsed.anchor and ".." not in parsed.parts and "\0" not in path
    )


def revision_of(files: Mapping[str, bytes]) -> str:
    """A short hash that changes if any name or content does."""
    digests = [(path, hashlib.sha256(files[path]).hexdigest()) for path in sorted(files)]
    return hashlib.sha256(ascii(digests).encode()).hexdigest()[:12]


def write_whole(path: Path, data: bytes, staging: Path | None = None) -> None:
    """Write a file so that a crash leaves the old one or the new one, never half of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(prefix=".writing-", dir=staging or path.parent)
    try:
        with open(handle, "wb") as file:
            file.write(data)
        os.chmod(temporary, path.stat().st_mode if path.exists() else 0o644)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)


@contextlib.contextmanager
def sole_user(lock: Path, work: str) -> Iterator[None]:
    """Hold a lock that ends with this process, or refuse if `work` is under way in another."""
    import filelock  # slow to import, and absent from the sandbox

    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        held = filelock.FileLock(lock).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"{work} is still going. Wait for it, or stop it.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {lock.parent}: {error.strerror}. Change --out."
        ) from None
    with held:
        yield
