"""A lesson's slides as a single HTML file."""

import base64
import re
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from agentkit.course.exercises.exercise import Sheet
from agentkit.course.quiz.questions import RIGHT, Option, Question, find_question
from agentkit.course.slides.deck import PREDICT, Slide, text_of
from agentkit.views import rendering
from agentkit.views.blocks import prose

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
COLOURS = HtmlFormatter(style="xcode", nowrap=True)


def page(slides: list[Slide], sheet: Sheet, folder: Path) -> str:
    """`folder` is the notebook's own, where the paths of its pictures start."""
    return rendering.page(
        Path(__file__).with_suffix(".html"),
        slides=[*slides, your_turn(sheet)],
        colours=Markup(COLOURS.get_style_defs(".code")),
        rendered=lambda markdown: rendered(markdown, folder),
        highlighted=lambda code: Markup(highlight(code, PythonLexer(), COLOURS).rstrip()),
        enlarged=enlarged,
        text_of=text_of,
        prose=prose,
        find_question=find_question,
        lettered=lettered,
        PREDICT=PREDICT,
    )


def rendered(markdown: str, folder: Path) -> Markup:
    """Pictures go into the page, and links, which lead nowhere from a slide, become text."""
    tokens = MARKDOWN.parse(markdown)
    for token in tokens:
        token.children = [c for c in token.children or () if c.tag != "a"]
        for picture in (child for child in token.children if child.type == "image"):
            data = base64.b64encode((folder / str(picture.attrs["src"])).read_bytes()).decode()
            picture.attrs["src"] = f"data:image/png;base64,{data}"
    return Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def enlarged(html: str) -> Markup:
    """A stored output is drawn for 13-pixel text. Its lengths now follow the slide's type."""

    def scaled(tag: re.Match[str]) -> str:
        return re.sub(r"(?<=[: ])(\d\d)px", r"calc(var(--size) * \1 / 13)", tag[0])

    return Markup(re.sub(r"<\w+ [^>]*>", scaled, html))


def lettered(question: Question) -> list[tuple[str, Option, bool]]:
    order = zip("ABCDEF", question.order(), strict=False)
    return [(letter, question.options[number], number == RIGHT) for letter, number in order]


def your_turn(sheet: Sheet) -> Slide:
    rows = [f"| {one.title} | `{one.id}` | {one.minutes} |" for one in sheet.exercises]
    table = "\n".join(["| Exercise | You write | Minutes (estimates) |", "|---|---|--:|", *rows])
    return Slide("points", f"Your turn: exercises/{sheet.lesson}.ipynb", table)
