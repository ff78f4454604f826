"""Moves a function out of a model's reply and into a file, with what it needs and nothing else."""

import ast
import re
import textwrap
import warnings
from collections.abc import Callable

from agentkit.core import Reply
from agentkit.generation import FENCED, THINKING

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse(source: str) -> ast.Module:
    """Parse what can be parsed. Anything else reads as an empty module."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except UNREADABLE:
        return ast.Module([], [])


def syntax_error(path: str, source: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source.removeprefix("\ufeff") if path.endswith(".py") else "")
    except UNREADABLE as error:
        return f"{path} is not valid Python: {getattr(error, 'msg', error)}."
    return None


def find(source: str, name: str) -> Function | None:
    nodes = ast.walk(parse(source))
    return next((n for n in nodes if isinstance(n, Function) and n.name == name), None)


def span(node: ast.stmt) -> slice:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return slice(first - 1, node.end_lineno)


def text_of(source: str, node: ast.stmt) -> str:
    return textwrap.dedent("\n".join(source.split("\n")[span(node)])) + "\n"


def definition(source: str, name: str) -> str:
    node = find(source, name)
    return text_of(source, node) if node else ""


def signature(source: str, name: str) -> str:
    node = find(source, name)
    return f"{name}({', '.join(arg.arg for arg in node.args.args)})" if node else ""


def has_code(source: str) -> bool:
    tree = parse(source)
    return bool(source.strip()) and not (len(tree.body) == 1 and ast.get_docstring(tree))


def binds(node: ast.stmt) -> set[str]:
    """The names that a top-level statement defines."""
    if isinstance(node, Function | ast.ClassDef):
        return {node.name}
    if isinstance(node, Import):
        return {(alias.asname or alias.name).split(".")[0] for alias in node.names}
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return names(node, ast.Store)
    return set()


def names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def needs(node: ast.stmt) -> set[str]:
    parameters = {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
    return names(node, ast.Load) - names(node, ast.Store) - parameters


def support(code: str, name: str) -> list[ast.stmt]:
    """The imports, constants and helpers in `code` that the function `name` depends on."""
    function = find(code, name)
    wanted, chosen = needs(function) if function else set(), set()
    top = [
        n
        for n in parse(code).body
        if not (function and n.lineno <= function.lineno <= (n.end_lineno or 0))
    ]
    while new := [node for node in top if node not in chosen and binds(node) & wanted]:
        chosen.update(new)
        wanted = wanted.union(*map(needs, new))
    return [node for node in top if node in chosen]


def without_examples(code: str, name: str) -> str:
    """Models like to add example calls, which would run on every import."""
    if not find(code, name):
        return code
    return "\n".join(
        [*(text_of(code, node) for node in support(code, name)), definition(code, name)]
    )


def merge(source: str, name: str, code: str, replace_function: Callable[..., str]) -> str:
    """Put the function `name` from `code` into `source`, with what it depends on."""
    for each in [name, *sibling_methods(code, name)]:
        new, old, text = find(code, each), find(source, each), definition(code, each)
        if new and old is None and each != name:  # a new method goes after the one that calls it
            source = replace_function(source, name, f"{definition(source, name)}\n{text}")
        elif new and not (old and ast.dump(old) == ast.dump(new)):  # else keep our own comments
            dropped = old.decorator_list if old and not new.decorator_list else []
            decorators = "".join(f"@{ast.unparse(decorator)}\n" for decorator in dropped)
            source = replace_function(source, each, decorators + text)
        for node in support(code, each):
            source = place(source, node, text_of(code, node), each)
    return source


def sibling_methods(code: str, name: str) -> list[str]:
    """The methods in `code` that the method `name` reaches through `self`."""
    found = [name]
    for caller in found:  # the list grows as we go
        used = re.findall(r"\bself\.(\w+)", definition(code, caller))
        found += [each for each in dict.fromkeys(used) if each not in found and find(code, each)]
    return found[1:]


def place(source: str, node: ast.stmt, text: str, user: str) -> str:
    """Put a supporting statement where its namesake is, or else ahead of the function `user`."""
    body, lines = parse(source).body, source.split("\n")
    twin = next((old for old in body if binds(old) & binds(node)), None)
    if isinstance(node, Import):
        if binds(node) <= set().union(*map(binds, body)):
            return source
        head = 0
        while head < len(body) and (
            isinstance(body[head], Import) or (not head and is_doc(body[0]))
        ):
            head += 1
        at = body[head - 1].end_lineno or 0 if head else span(body[0]).start if body else 0
        gap = "" if head and isinstance(body[head - 1], Import) else "\n"
        lines.insert(at, gap + text.rstrip() if head else text + "\n")
    elif twin is None:
        function = find(source, user)
        homes = [old for old in body if function and old.lineno <= function.lineno]
        lines.insert(span(homes[-1]).start if homes else len(lines), text + "\n")
    elif not isinstance(twin, Import) and ast.dump(twin) != ast.dump(node):
        lines[span(twin)] = [text.rstrip()]
    return "\n".join(lines)


def is_doc(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def last_block(reply: Reply) -> str | None:
    blocks = FENCED.findall(THINKING.sub("", reply.text))
    return blocks[-1][2] if blocks and not reply.cut_off else None


def lost_names(old: str, new: str) -> list[str]:
    """What a rewritten file no longer defines. No test may notice that it has gone."""
    defined = re.compile(r"^ *(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
    return [name for name in defined.findall(old) if name not in defined.findall(new)]
