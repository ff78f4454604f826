"""A lesson's slides as a single HTML file, which loads nothing from anywhere."""

import base64
import hashlib
import re
from pathlib import Path

from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from agentkit.course.exercises.exercise import Sheet
from agentkit.course.quiz.questions import RIGHT, Question, find_question
from agentkit.course.slides.deck import PREDICT, Output, Slide
from agentkit.views.blocks import prose, safe

HERE = Path(__file__).parent
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
COLOURS = HtmlFormatter(style="xcode", nowrap=True)
KEYS = "→ ← move · Home, End · N notes · P notes in a second window · F full screen"


def rendered(markdown: str, folder: Path) -> str:
    """Pictures go into the page, and links, which lead nowhere from a slide, become text."""

    def embedded(found: re.Match[str]) -> str:
        data = base64.b64encode((folder / found[1]).read_bytes()).decode()
        return f'<img src="data:image/png;base64,{data}"'

    html = re.sub(r"</?a\b[^>]*>", "", MARKDOWN.render(markdown))
    return re.sub(r'<img src="([^"]+)"', embedded, html)


def enlarged(output: Output) -> str:
    """A stored output is drawn for 13-pixel text. Its lengths now follow the slide's type."""

    def scaled(tag: re.Match[str]) -> str:
        return re.sub(r"(?<=[: ])(\d\d)px", r"calc(var(--size) * \1 / 13)", tag[0])

    data = output.get("data", {})
    if "text/html" in data:
        return re.sub(r"<\w+ [^>]*>", scaled, "".join(data["text/html"]))
    text = "".join(output.get("text") or data["text/plain"])
    return f'<pre class="printed">{safe(text.rstrip())}</pre>'


def div(kind: str, inside: str) -> str:
    return f'<div class="{kind}">{inside}</div>' if inside else ""


def quiz(question: Question) -> tuple[str, str]:
    """The slide, and the notes, which say why each other option is wrong."""
    options, notes = "", ""
    for letter, number in zip("ABCDEF", question.order(), strict=False):
        option = question.options[number]
        words = f"<b>{letter}</b>{prose(option.text).html}"
        if number == RIGHT:
            options += div("option right", words + '<b class="held">✓</b>')
            answer = div("answer held", prose(f"{letter} is right. {option.why}").html)
        else:
            options += div("option wrong", words)
            notes += prose(f"{letter} is wrong. {option.why}").html
    shown = f'<pre class="printed">{safe(question.shows.strip(chr(10)))}</pre>'
    asks = div("asks", prose(question.asks).html) + shown * bool(question.shows)
    return asks + options + answer, notes


def body(slide: Slide, folder: Path) -> str:
    asking = slide.kind == "ask" or slide.text.startswith(PREDICT)
    role = "question" if asking else "lead" if slide.kind == "cell" else "words"
    code = f'<pre class="code">{highlight(slide.code, PythonLexer(), COLOURS).rstrip()}</pre>'
    return (
        div(role, rendered(slide.text, folder))
        + code * bool(slide.code)
        + div("output" + " held" * asking, "".join(map(enlarged, slide.outputs)))
        + div("answer held", rendered(slide.answer, folder))
    )


def section(slide: Slide, folder: Path) -> str:
    inside, notes = (
        quiz(find_question(slide.text)) if slide.kind == "quiz" else (body(slide, folder), "")
    )
    notes += rendered("\n\n".join(slide.notes), folder)
    tag, keys = ("h1", div("keys", KEYS)) if slide.kind == "title" else ("h2", "")
    heading = "Question" if slide.kind == "quiz" else slide.heading
    return (
        f'<section class="{slide.kind}" hidden><{tag}>{safe(heading)}</{tag}>'
        f'<div class="window"><div class="body">{inside}</div></div>{keys}'
        f"<template>{notes}</template></section>\n"
    )


def your_turn(sheet: Sheet) -> Slide:
    rows = [f"| {one.title} | `{one.id}` | {one.minutes} |" for one in sheet.exercises]
    table = "\n".join(["| Exercise | You write | Minutes (estimates) |", "|---|---|--:|", *rows])
    return Slide("points", f"Your turn: exercises/{sheet.lesson}.ipynb", table)


def page(slides: list[Slide], sheet: Sheet, folder: Path) -> str:
    """`folder` is the notebook's own, where the paths of its pictures start."""
    style, script = ((HERE / f"slides.{end}").read_text(encoding="utf-8") for end in ("css", "js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    policy += f"; script-src 'sha256-{digest}'"
    title = safe(slides[0].heading)
    return f"""<!doctype html>
<html lang="en-GB"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{COLOURS.get_style_defs(".code")}
{style}</style></head>
<body><div id="screen"><main>
{"".join(section(slide, folder) for slide in [*slides, your_turn(sheet)])}
<footer><span>agentkit · {title}</span><span id="place" aria-live="polite"></span></footer>
<div id="progress"></div></main></div>
<aside aria-label="Speaker's notes" hidden></aside>
<script>{script}</script></body></html>
"""
