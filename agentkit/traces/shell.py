"""Splits a shell command line into its commands. It runs nothing and expands nothing."""

import re
from dataclasses import dataclass, field

LONGEST, MOST_TOKENS, MOST_HEREDOCS = 100_000, 5000, 50
HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?(['"]?)([\w.-]{1,60})\1""")
TOKEN = re.compile(
    r"""(?:[ \t\r]|\\\r?\n)*+(?:\#[^\n]*+
    | (?P<redirect>&>>?|\d?(?:<<<|<<|>>|>&|<&|>\||>|<))
    | (?P<joint>&&|\|\||\|&|[;|&\n()])
    | (?P<word>(?:[^\s;&|()<>'"\\`$]++ | '[^']*+' | "(?:[^"\\]++|\\.)*+" | \\[^\n] | `[^`]*+`
        | \$\((?:[^()]++|\([^()]*+\))*+\) | [$'"`])++)
    | . | \Z)""",
    re.VERBOSE | re.DOTALL,
)
SPECIAL = re.compile(r"""[;&|()<>'"\\`$#\n]""")
# A backslash before a letter stays, because on Windows it is part of a path.
QUOTED = re.compile(r"""'([^']*+)'|"((?:[^"\\]++|\\.)*+)"|\\([^\w.])""", re.DOTALL)


@dataclass(slots=True)
class Command:
    words: list[str] = field(default_factory=list)
    writes: tuple[tuple[str, bool], ...] = ()  # a file, and whether it is appended to
    stdin: str = ""  # a here-document
    then: str = ""  # what joins it to the next: "&&", "||", "|", ";" or "&"


def split(line: str) -> list[Command]:
    if len(line) < 1000 and not SPECIAL.search(line):
        return [Command(line.split())]
    line, bodies = lift_heredocs(line) if "<<" in line else (line, {})
    commands, redirect = [Command()], ""
    for count, token in enumerate(TOKEN.finditer(line, 0, LONGEST)):
        command, kind = commands[-1], token.lastgroup
        if count > MOST_TOKENS:
            break
        if kind == "redirect":
            redirect = token[kind]
        elif kind == "word":
            word = token[kind]
            if "'" in word or '"' in word or "\\" in word:
                word = QUOTED.sub(unquote, word)
            if not redirect:
                command.words.append(word)
            elif "<<" in redirect:
                command.stdin = bodies.get(word, word)
            elif redirect.endswith((">", ">|")) and "[[" not in command.words:
                command.writes += ((word, redirect.endswith(">>")),)
            redirect = ""
        elif kind == "joint":
            if token[kind] not in "()" and (command.words or command.writes):
                command.then = {"\n": ";", "|&": "|"}.get(token[kind], token[kind])
                commands.append(Command())
            redirect = ""
    return [command for command in commands if command.words or command.writes]


def unquote(found: re.Match[str]) -> str:
    if found[2] is not None:
        return re.sub(r'\\(["\\$`])', r"\1", found[2])
    return found[1] or found[3] or ""


def lift_heredocs(line: str) -> tuple[str, dict[str, str]]:
    """Take out the here-documents, whose lines are data however much they look like commands."""
    bodies: dict[str, str] = {}
    at = 0
    for _ in range(MOST_HEREDOCS):
        opening = HEREDOC.search(line, at)
        if not opening or (start := line.find("\n", opening.end())) < 0:
            break
        ending = re.compile(rf"\n[ \t]*+{re.escape(opening[2])}(?=['\")]*+[ \t\r]*+(?:\n|\Z))")
        end = ending.search(line, start)
        at = opening.end()
        if end or opening[1] or opening[2] == "EOF":  # otherwise it is a shift, as in 1 << n
            name = f"heredoc{len(bodies)}"
            bodies[name] = line[start + 1 : end.start() if end else None]
            before = f"{line[: opening.start()]}<<{name}"
            rest = line[opening.end() : start] + (line[end.end() :] if end else "")
            line, at = before + rest, len(before)
    return line, bodies
