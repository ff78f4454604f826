"""Small pieces of HTML, each with a plain-text twin.

Colours are translucent, to suit light and dark themes. GitHub drops them altogether, so every
block also says in words what it is.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from IPython.display import display

from agentkit.views.terminal import plain

VIOLET, GREY, BLUE, GREEN, RED = (
    "150,110,230",
    "128,128,128",
    "50,140,220",
    "40,160,90",
    "225,85,60",
)
PRE = (
    "margin:0;padding:0;background:none;color:inherit;white-space:pre-wrap;word-break:normal;"
    "overflow-wrap:anywhere;line-height:1.35;font-size:13px"
)
CELL = "text-align:left;vertical-align:top;padding:3px 10px;max-width:none"


@dataclass(frozen=True, repr=False)
class View:
    html: str
    text: str
    png: str = ""

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        # MathJax would otherwise typeset whatever lies between two dollar signs.
        html = f'<div class="tex2jax_ignore mathjax_ignore">{self.html}</div>'
        return {"text/html": html, "text/plain": self.text} | (
            {"image/png": self.png} if self.png else {}
        )

    def __repr__(self) -> str:
        return self.text


def safe(text: str) -> str:
    return escape(plain(text.replace("\r\n", "\n")), quote=False)


def stack(*views: View) -> View:
    html, text = "".join(v.html for v in views), "\n".join(v.text for v in views if v.text)
    return View(html, text, views[0].png if len(views) == 1 else "")


def show(*views: View) -> None:
    display(stack(*views))  # type: ignore[no-untyped-call]


def note(text: str) -> View:
    html = f'<div style="margin:4px 0;line-height:1.4">{safe(text)}</div>'
    return View(html if text else "", plain(text))


def prose(text: str) -> View:
    """Our own sentences, in which backticks mark code."""
    words = note(text)
    return View(re.sub(r"`([^`]+)`", r"<code>\1</code>", words.html), words.text)


def link(text: str, page: str) -> View:
    return View(f'<div><a href="{escape(page)}">{safe(text)}</a></div>', f"{plain(text)} ({page})")


def code(text: str) -> View:
    text = text.replace("\r\n", "\n").strip("\n")
    return View(f'<pre style="{PRE}">{safe(text)}</pre>' if text else "", plain(text))


def panel(label: str, colour: str, *body: View, quoted: bool = False) -> View:
    """A model's words are quoted, with a bar at the side. Everything else is boxed."""
    tag = "blockquote" if quoted else "div"
    edge = f"border-left:5px solid rgb({colour})" if quoted else f"border:1px solid rgb({colour})"
    style = f"{edge};background:rgba({colour},.1);margin:6px 0;padding:6px 10px;color:inherit"
    inside = stack(*body)
    heading = f'<div style="line-height:1.6"><b>{safe(label)}</b></div>'
    return View(
        f'<{tag} style="{style}">{heading}{inside.html}</{tag}>',
        f"[{label}]\n{inside.text}".strip(),
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], mono: bool = False) -> View:
    def cell(value: object) -> View:
        if isinstance(value, View):
            return value
        return View(code(str(value)).html if mono else safe(str(value)), str(value))

    cells = [[cell(value) for value in row] for row in rows]
    texts = [[view.text for view in row] for row in cells]
    head = "".join(f'<th style="{CELL}">{safe(heading)}</th>' for heading in headings)
    body = "".join(
        "<tr>" + "".join(f'<td style="{CELL}">{view.html}</td>' for view in row) + "</tr>"
        for row in cells
    )
    style = "margin:4px 0;font-size:13px;line-height:1.4;table-layout:" + (
        "fixed;width:100%" if mono and len(texts) == 1 else "auto"
    )
    html = f'<table style="{style}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return View(html, plain("\n".join(" | ".join(row) for row in [list(headings), *texts])))


def folded(summary: str, body: View) -> View:
    html = f"<details><summary>{safe(summary)}</summary>{body.html}</details>"
    return View(html, f"{summary}\n{body.text}")
