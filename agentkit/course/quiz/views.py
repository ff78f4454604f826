"""A question: as buttons where there is a kernel, and as text with a folded answer elsewhere."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets

from agentkit.core import InputError
from agentkit.course.quiz.questions import RIGHT, Question, Response
from agentkit.views.blocks import (
    BLUE,
    GREEN,
    HTML,
    RED,
    View,
    code,
    folded,
    link,
    note,
    panel,
    prose,
    stack,
)
from agentkit.views.widgets import html_widget, show_widget

Change = Callable[[Response], Response]
Store = Callable[[Change], Response]  # applies a change to the saved response, and saves it

STYLE = HTML.stylesheet(Path(__file__).with_name("quiz.css").read_text(encoding="utf-8"))


def asked(question: Question, *more: View) -> View:
    return panel("Question", BLUE, prose(question.asks), code(question.shows), *more)


def reread(question: Question) -> View:
    page = f"../notebooks/{question.lesson}.ipynb#{question.section.replace(' ', '-')}"
    return link(f"Reread “{question.section}” in lesson {question.lesson[1]}", page)


def lettered(question: Question, order: list[int]) -> dict[int, str]:
    return {n: f"{'ABCDEF'[i]}. {question.options[n].text}" for i, n in enumerate(order)}


def explained(question: Question, order: list[int]) -> View:
    lines = [
        f"{text[0]} is {'wrong' if n else 'right'}. {question.options[n].why}"
        for n, text in sorted(lettered(question, order).items())
    ]
    lines += [f"A good answer says: {point}" for point in question.rubric]
    return stack(*map(prose, lines), reread(question))


def as_text(question: Question, answered: bool = False) -> View:
    options = map(prose, lettered(question, question.order()).values())
    answer = explained(question, question.order())
    return asked(question, *options, answer if answered else folded("Answer", answer))


def show_question(question: Question, store: Store, remark: str = "") -> None:
    screen = ipywidgets.Output()  # unlike an HTML widget, it follows links between notebooks

    def tell(*views: View) -> None:
        data = stack(*views, prose(remark))._repr_mimebundle_()
        screen.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    controls = (choosing if question.options else writing)(question, store, tell)
    heading = html_widget(stack(View(STYLE, ""), asked(question)))
    widget = ipywidgets.VBox([heading, *controls, screen], layout={"max_width": "52em"})
    show_widget(widget.add_class("agentkit-quiz"), as_text(question))


def handler(act: Callable[[], None], tell: Callable[..., None]) -> Callable[[object], None]:
    def handle(_: object) -> None:
        try:
            act()
        except InputError as error:  # in a callback it would vanish without a word
            tell(panel("✗ Not saved", RED, note(str(error))))

    return handle


def choosing(question: Question, store: Store, tell: Callable[..., None]) -> list[Any]:
    order = question.order(salt=secrets.token_hex(4))  # so that "it is B" helps no neighbour
    texts = {n: text.replace("`", "") for n, text in lettered(question, order).items()}
    buttons = {n: ipywidgets.Button(layout={"width": "auto"}) for n in order}

    def draw(response: Response, latest: int | None) -> None:
        for n, button in buttons.items():
            mark = "✓" if n == RIGHT else "✗"
            button.description = f"{mark} {texts[n]}" if n in response.choices else texts[n]
        if latest == 0:
            others = folded("Why the others are wrong", explained(question, order))
            tell(panel("✓ Right", GREEN, prose(question.options[0].why), others))
        elif latest is not None:
            tell(
                panel("✗ Not that one", RED, prose(question.options[latest].why), reread(question))
            )

    def choose(n: int) -> Callable[[], None]:
        def add(old: Response) -> Response:
            return replace(old, choices=tuple(dict.fromkeys([*old.choices, n])))

        return lambda: draw(store(add), n)

    for n, button in buttons.items():
        button.on_click(handler(choose(n), tell))
    saved = store(lambda old: old)
    draw(saved, 0 if 0 in saved.choices else saved.choices[-1] if saved.choices else None)
    return list(buttons.values())


def writing(question: Question, store: Store, tell: Callable[..., None]) -> list[Any]:
    saved, wide = store(lambda old: old), {"width": "auto", "height": "auto"}
    text = ipywidgets.Textarea(saved.text, placeholder="Your answer", rows=6, layout=wide)
    button = ipywidgets.Button(description="Save, and show the rubric", layout=wide)
    points = [
        ipywidgets.Checkbox(i in saved.met, description=point, indent=False, layout=wide)
        for i, point in enumerate(question.rubric)
    ]
    rubric = ipywidgets.VBox(points if saved.text else [])

    def save() -> None:
        if not text.value.strip():
            return tell(note("Write your answer first."))
        met = tuple(i for i, point in enumerate(points) if point.value)
        store(lambda old: replace(old, text=text.value, met=met))
        rubric.children = points
        count = f"You have ticked {len(met)} of {len(points)}. No program grades this answer."
        return tell(note(f"Saved. Tick each point that you made. {count}"), reread(question))

    button.on_click(handler(save, tell))
    for point in points:
        point.observe(handler(save, tell), "value")
    return [text, button, rubric]
