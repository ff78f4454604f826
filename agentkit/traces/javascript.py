"""Finds the tool calls in a script, as Codex writes them: `await tools.exec_command({cmd: "ls"})`.

It runs nothing. It knows literals, and names that were given one. Anything computed is left out.
"""

import re
from collections.abc import Iterator

from agentkit.traces.fields import Record

LONGEST = 300_000
END = ("", "")
Token = tuple[str, str]  # "string", with its value, or "code", with its text


def calls_in(script: str) -> list[tuple[str, Record]]:
    """Each tool's name, with its arguments. A lone string is the argument "input"."""
    tokens = [*tokens_of(script[:LONGEST]), END, END, END, END]
    names: dict[str, object] = {}
    calls: list[tuple[str, Record]] = []
    code = [text if kind == "code" else "" for kind, text in tokens]
    for at, text in enumerate(code):
        if text == "tools" and code[at + 1] == "." and code[at + 3] == "(":
            value = value_at(tokens, at + 4, names)
            calls.append((code[at + 2], value if isinstance(value, dict) else {"input": value}))
        elif text == "tools":  # passed round, or indexed, so it could be anything
            calls.append(("(unnamed)", {}))
        elif text in ("=", "+="):
            names[code[at - 1]] = value_at(tokens, at + 1, names) if text == "=" else None
    return [*calls, ("(unnamed)", {})] if len(script) > LONGEST else calls


def value_at(tokens: list[Token], at: int, names: dict[str, object]) -> object:
    if tokens[at] != ("code", "{"):
        return simple_value(tokens, at, names)
    found: Record = {}
    depth = 0
    for i in range(at, min(at + 200, len(tokens) - 3)):
        kind, text = tokens[i]
        if kind == "code":
            depth += text in ("{", "[", "(")
            depth -= text in ("}", "]", ")")
        if depth == 0:
            break
        if depth == 1 and tokens[i] in (("code", "{"), ("code", ",")):  # a key comes next
            has_value = tokens[i + 2] == ("code", ":")  # or it is short for `cmd: cmd`
            found[tokens[i + 1][1]] = simple_value(tokens, i + 3 if has_value else i + 1, names)
    return {key: value for key, value in found.items() if value is not None}


def simple_value(tokens: list[Token], at: int, names: dict[str, object]) -> object:
    (kind, text), (_, following) = tokens[at : at + 2]
    if following in ("+", ".", "[", "(", "?"):  # it is only the start of an expression
        return None
    return text if kind == "string" else names.get(text)


def tokens_of(script: str) -> Iterator[Token]:
    from pygments.lexers.javascript import JavascriptLexer  # few logs need it
    from pygments.token import Comment, String

    template: str | None = None  # the lexer gives a `template` in pieces
    for _, kind, text in JavascriptLexer().get_tokens_unprocessed(script):
        if kind is String.Backtick and text == "`":
            if template is not None:
                yield "string", unescaped(template)
            template = "" if template is None else None
        elif kind is String.Backtick:
            template = (template or "") + text
        elif template is not None and kind is String.Interpol:
            template += "(computed)" if text == "${" else ""
        elif kind in (String.Single, String.Double):
            yield "string", unescaped(text[1:-1])
        elif text.strip() and kind not in Comment:
            yield "code", text


def unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if len(escape[1]) > 1:
            return chr(int(escape[1][1:], 16))
        return {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(escape[1], escape[1])

    return re.sub(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", character, text, flags=re.DOTALL)
