"""The caps on a run, and the measuring of what it leaves on disk."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

MOST_ENTRIES = 20_000
DEEPEST = 60
KEPT_OUTPUT = 64_000  # bytes of each stream: half from its start, half from its end


@dataclass(frozen=True)
class Limits:
    """In megabytes. Time is given with each run."""

    memory: float = 512
    output: float = 8
    disk: float = 64


def megabytes(count: float) -> int:
    return int(count * 2**20)


def disk_used(root: Path) -> float:
    """The bytes under `root`, never through a link. Too many or too deep counts as infinite."""
    total, entries, folders = 0, 0, [(str(root), 0)]
    while folders:
        folder, depth = folders.pop()
        with contextlib.suppress(OSError), os.scandir(folder) as listing:
            for entry in listing:
                entries += 1
                if entries > MOST_ENTRIES or depth > DEEPEST:
                    return float("inf")
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, depth + 1))
                else:  # not entry.stat(), which on Windows lags behind an open file
                    total += os.lstat(entry.path).st_size
    return total


def read_ends(path: Path) -> bytes:
    """Read a stream's file, leaving out the middle of a long one."""
    length, half = path.stat().st_size, KEPT_OUTPUT // 2
    with path.open("rb") as file:
        if length <= KEPT_OUTPUT:
            return file.read(KEPT_OUTPUT)
        head = file.read(half)
        file.seek(length - half)
        return head + f"\n[{length - KEPT_OUTPUT} bytes cut]\n".encode() + file.read(half)
