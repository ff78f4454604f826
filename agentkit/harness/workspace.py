"""The copy that the agent works on, and the patch that leads to it from the original."""

import contextlib
import difflib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from agentkit.core import InputError
from agentkit.files import write_whole
from agentkit.harness.policy import SECRETS, is_hidden, matches

COPYING = ".copying"
MOST_FILES = 5000
MOST_BYTES = 50 << 20
# A folder that holds one of these sets is an environment or an earlier run, whatever its name.
NOT_PROJECT = [("pyvenv.cfg",), ("conda-meta",), ("trace.jsonl", "workspace")]


class Workspace:
    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out / "workspace"

    def is_free(self) -> bool:
        """Can a run begin here? Only in an empty folder, or over one that never got started."""
        if not self.out.is_dir():
            return not self.out.exists()
        names = {path.name for path in self.out.iterdir()} - {".lock"}
        return not names or (COPYING in names and "trace.jsonl" not in names)

    def create(self, files: Mapping[str, bytes]) -> None:
        """Whoever calls this removes the COPYING mark, once there is a journal to resume from."""
        self.out.mkdir(parents=True, exist_ok=True)
        (self.out / COPYING).touch()
        for copy in (self.folder, self.out / ".original"):
            shutil.rmtree(copy, ignore_errors=True)  # half a copy, from a run that was killed
            copy.mkdir(parents=True)
            for name, content in files.items():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_bytes(content)

    def files(self) -> dict[str, bytes]:
        """Always from the disk: a person may have changed something."""
        return snapshot(self.folder)

    def original(self) -> dict[str, bytes]:
        return snapshot(self.out / ".original")

    def put(self, path: str, content: bytes | None) -> None:
        put(self.folder, path, content, staging=self.out)

    def changes(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        old, new = self.original(), self.files()
        pairs = {path: (old.get(path), new.get(path)) for path in sorted({*old, *new})}
        return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}

    def patch(self) -> bytes:
        return b"".join(diff(path, *pair) for path, pair in self.changes().items())

    def patch_text(self) -> str:
        """For reading. Only the bytes will apply to a file in another encoding or with CRLF."""
        return self.patch().decode("utf-8", "backslashreplace").replace("\r\n", "\n")

    def apply(self, folder: Path) -> list[str]:
        """Copy the changes to the original, unless anything in it has changed meanwhile."""
        then, now, changes = self.original(), snapshot(folder), self.changes()
        if now == self.files():
            return list(changes)
        # If an earlier try was killed part-way, some of the changes are there already.
        waiting = {path: new for path, (_, new) in changes.items() if now.get(path) != new}
        paths = sorted({*then, *now} - (changes.keys() - waiting.keys()))
        moved = [path for path in paths if then.get(path) != now.get(path)]
        moved += [p for p in waiting if p not in then and (folder / p).exists()]
        moved += [p for p in changes if (folder / p).resolve() != folder.resolve() / p]
        if moved:
            raise InputError(
                f"Nothing was applied: {moved[0]} in {folder} has changed since the run began. "
                f"Review {self.out / 'patch.diff'} and apply it yourself, or run again."
            )
        try:
            with contextlib.ExitStack() as undo:
                for path, content in waiting.items():
                    put(folder, path, content)
                    undo.callback(put, folder, path, then.get(path))
                undo.pop_all()
        except OSError as error:
            raise InputError(
                f"Nothing was applied: {path} cannot be written ({error.strerror}). "
                "Close it in other programs or make it writable, then resume with --apply."
            ) from None
        return list(changes)


def snapshot(root: Path) -> dict[str, bytes]:
    """Read a project, leaving out links, secrets and clutter."""
    found, total = [], 0
    try:
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if belongs(Path(folder, name))]
            for path in (Path(folder, name) for name in names):
                if path.is_file() and belongs(path) and path != root / "task.toml":
                    found.append(path)
                    total += path.stat().st_size
                if len(found) > MOST_FILES or total > MOST_BYTES:
                    raise InputError(
                        f"{root} is too large: the limit is {MOST_FILES} files and "
                        f"{MOST_BYTES >> 20} MB. Point at a smaller folder, or move data out."
                    )
        return dict(sorted((p.relative_to(root).as_posix(), p.read_bytes()) for p in found))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def left_out(root: str) -> Iterator[tuple[str, str]]:
    """What a snapshot lacks that tests might want, and why. Only names are read."""
    for folder, folders, names in os.walk(root) if root else ():
        entries = [Path(folder, name) for name in sorted([*folders, *names])]
        folders[:] = [name for name in folders if belongs(Path(folder, name))]
        for path in entries:
            if path.is_symlink():
                why = "it is a link"
            elif matches(path.name, SECRETS):
                why = "its name suggests a secret"
            elif path.name in folders and not any(path.iterdir()):
                why = "it is an empty folder"
            else:
                continue
            searched = path.is_dir() and not path.name.startswith(".")  # as pytest would
            for each in [path, *(islice(path.rglob("*.py"), MOST_FILES) if searched else ())]:
                yield each.relative_to(root).as_posix(), why


def belongs(path: Path) -> bool:
    if is_hidden(path.name) or path.resolve() != path.parent.resolve() / path.name:
        return False  # the second test finds Windows junctions as well as links
    return not (path.is_dir() and any(all((path / n).exists() for n in s) for s in NOT_PROJECT))


def put(folder: Path, path: str, content: bytes | None, staging: Path | None = None) -> None:
    if content is None:
        (folder / path).unlink(missing_ok=True)
    else:
        write_whole(folder / path, content, staging)


def diff(path: str, old: bytes | None, new: bytes | None) -> bytes:
    """A unified diff of the exact bytes, so that `git apply` takes it for CRLF files too."""
    tab = "\t" if " " in path else ""
    names = [
        "/dev/null" if content is None else f"{side}/{path}{tab}"
        for side, content in [("a", old), ("b", new)]
    ]
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", content or b"") for content in (old, new))
    first, second = (name.encode("utf-8", "surrogateescape") for name in names)
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, first, second)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
