"""The right answer cannot be guessed from its place or its length, and each miss has a cure."""

import re
from collections import Counter

import pytest
from internals import FINAL, RIGHT, questions

from authoring.build import sources

CHOICES = [question for question in questions().values() if question.options]


def headings(page):
    prose = "\n".join(text for kind, text in sources()[page] if kind == "markdown")
    return re.findall(r"^#+ (.+)", prose, re.M)


def test_there_are_enough_and_each_is_asked_once():
    groups = Counter(question.group for question in CHOICES)
    assert len(groups) == 7 and min(groups.values()) >= 5 and groups[FINAL] >= 12
    assert len(CHOICES) >= 42 and len(questions()) == len(CHOICES) + 2
    asked = [
        (name, page)
        for page, cells in sources().items()
        for _, text in cells
        for name in re.findall(r'^quiz\("(.+)"\)$', text)
    ]
    pages = {FINAL: "exercises/quiz.ipynb", "capstone": "exercises/capstone.ipynb"}
    assert sorted(asked) == sorted(
        (q.id, pages.get(q.group, f"notebooks/{q.group}.ipynb")) for q in questions().values()
    )


def test_each_option_is_explained_and_each_section_exists():
    for question in questions().values():
        assert question.section in headings(f"notebooks/{question.lesson}.ipynb"), question.id
    for question in CHOICES:
        assert (
            len({o.text for o in question.options}) == len({o.why for o in question.options}) == 4
        )
        assert all(len(option.why) > 20 for option in question.options)


def test_the_glossary_points_at_real_sections():
    links = re.findall(r"\((notebooks/\w+\.ipynb)#(\S+)\)", str(sources()["home.ipynb"]))
    assert len(links) > 15
    for page, anchor in links:
        assert anchor in [heading.replace(" ", "-") for heading in headings(page)]


@pytest.mark.parametrize("rank", range(4))
@pytest.mark.parametrize("clue", ["place", "length"])
def test_no_rule_of_thumb_beats_guessing_by_much(clue, rank):
    """Guessing gets a quarter. Always taking B, or the longest, must get from 15% to 35%."""

    def pick(question):
        by_length = sorted(question.order(), key=lambda n: len(question.options[n].text))
        return (question.order() if clue == "place" else by_length)[rank]

    picked = [question.id for question in CHOICES if pick(question) == RIGHT]
    assert 0.15 <= len(picked) / len(CHOICES) <= 0.35, picked
