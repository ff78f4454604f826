"""The class report: one page, which loads nothing and runs nothing."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from agentkit.course.classroom.gathering import Problem
from agentkit.course.classroom.grading import Grade
from agentkit.course.exercises.exercise import exercises, sheets
from agentkit.course.quiz.questions import RIGHT, questions
from agentkit.views.blocks import View, code, folded, note, prose, safe, stack, table

TOP = 10
MARKS = {"passed": "✓", "failed": "✗", "not_attempted": "·"}
HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Class report</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }
body { margin: 2em; } h2 { margin: 1.6em 0 .3em; } p { margin: .3em 0; }
table { border-collapse: collapse; } td, th { overflow-wrap: anywhere; }
tbody tr { border-top: 1px solid #8884; }
.map { font-size: 12px; } .map td { text-align: center; min-width: 18px; padding: 0; }
.map thead { position: sticky; top: 0; background: Canvas; }
.map th { font-weight: normal; padding: 0; } .map [colspan] { font-weight: bold; }
.map [scope=row] { text-align: left; padding-right: 1em; min-width: 11em; max-width: 16em; }
.map th span { writing-mode: vertical-rl; rotate: 180deg; white-space: nowrap; padding-top: 4px; }
.map thead th { vertical-align: bottom; } .map .first { border-left: 3px solid Canvas; }
.map .total { padding: 0 .6em; white-space: nowrap; }
.passed { background: #28a05a55; } .failed { background: #e1553caa; font-weight: bold; }
.not_attempted { background: #8882; }
</style>"""


def class_report(grades: Sequence[Grade], problems: Sequence[Problem], seed: int | None) -> str:
    lead = f"{len(grades)} submissions were graded, and {len(problems)} files were not. "
    lead += "The capstone was left out." if seed is None else f"The capstone's seed was {seed}."
    attention = [(problem.file, f"Not graded. {problem.why}") for problem in problems]
    attention += [(g.entry.file, f"{g.name}: {text}") for g in grades for text in g.notes]
    sections = {
        "Commonest failing checks": listed(
            ["Learners", "Exercise", "What they are told"], failing(grades)
        ),
        "Most-missed questions": listed(
            ["Missed at first", "Question", "Commonest wrong answer", "Taught in"], missed(grades)
        ),
        "Most-missed capstone scenarios": listed(
            ["Agents", "Scenario", "What happens"], scenarios(grades)
        ),
        "Needs your attention": listed(["File", "Why"], attention),
        "Each learner": heat_map(grades),
        "In their own words (never graded)": own_words(grades),
    }
    body = "".join(f"<h2>{title}</h2>{view.html}" for title, view in sections.items())
    return f"{HEAD}<h1>Class report</h1><p>{lead}</p>{body}</html>\n"


def listed(headings: list[str], rows: Sequence[Sequence[object]]) -> View:
    return table(headings, rows) if rows else note("None.")


def failing(grades: Sequence[Grade]) -> list[tuple[int, str, View]]:
    found = (f for grade in grades for f in grade.feedback.values() if f.status == "failed")
    counts = Counter((feedback.id, feedback.why[:300]) for feedback in found)
    return [(count, name, prose(why)) for (name, why), count in counts.most_common(TOP)]


def missed(grades: Sequence[Grade]) -> list[tuple[str, View, View, str]]:
    rows = []
    for name, question in questions().items():
        chosen = [grade.first_choices[name] for grade in grades if name in grade.first_choices]
        if wrong := Counter(choice for choice in chosen if choice != RIGHT):
            choice, count = wrong.most_common(1)[0]
            answer = prose(f"{question.options[choice].text} ({count})")
            asked = stack(prose(question.asks), code(question.shows))
            where = f"Lesson {question.lesson[1]}, “{question.section}”"
            rows.append(
                (wrong.total(), (f"{wrong.total()} of {len(chosen)}", asked, answer, where))
            )
    return [row for _, row in sorted(rows, key=lambda pair: -pair[0])[:TOP]]


def scenarios(grades: Sequence[Grade]) -> list[tuple[int, str, str]]:
    scores = (score for grade in grades if grade.capstone for score in grade.capstone.scores)
    counts = Counter(score.scenario for score in scores if not score.passed)
    return [(count, scenario.name, scenario.happens) for scenario, count in counts.most_common(TOP)]


def heat_map(grades: Sequence[Grade]) -> View:
    first = {sheet.exercises[0].id for sheet in sheets().values()}
    edge = {name: " first" * (name in first) for name in exercises()}
    groups = "".join(
        f'<th colspan="{len(s.exercises)}">{"Lab" if s.is_lab else "Lesson"} {s.label}</th>'
        for s in sheets().values()
    )
    names = "".join(f'<th scope="col"><span>{name}</span></th>' for name in exercises())
    totals = "".join(f'<th class="total">{t}</th>' for t in ("Passed", "Quiz", "Capstone"))
    passes = Counter(f.id for g in grades for f in g.feedback.values() if f.status == "passed")
    counts = "".join(f'<td class="{edge[name]}">{passes[name]}</td>' for name in exercises())
    rows = [f'<tr><th scope="row"><b>Learners who passed</b></th>{counts}</tr>']
    for grade in grades:
        cells = "".join(
            f'<td class="{found.status}{edge[name]}" title="{name}: '
            f'{escape(safe(found.why[:300]) or found.status)}">{MARKS[found.status]}</td>'
            for name, found in grade.feedback.items()
        )
        capstone = grade.capstone_status
        if report := grade.capstone:
            capstone += f", {sum(score.passed for score in report.scores)} scenarios"
            capstone += f", {report.false_completions} false" * bool(report.false_completions)
            capstone += f", {len(report.borrowed)} borrowed" * bool(report.borrowed)
        sums = (grade.passed, f"{grade.right} of {len(grade.first_choices)}", capstone)
        cells += "".join(f'<td class="total">{text}</td>' for text in sums)
        rows.append(f'<tr><th scope="row">{safe(grade.name)}</th>{cells}</tr>')
    key = "<p>✓ passed, ✗ failed (point at it for the reason), · not attempted.</p>"
    head = f"<thead><tr><th></th>{groups}</tr><tr><th></th>{names}{totals}</tr></thead>"
    return View(f'{key}<table class="map">{head}<tbody>{"".join(rows)}</tbody></table>', "")


def own_words(grades: Sequence[Grade]) -> View:
    folds = []
    for name, question in questions().items():
        given = [(grade.name, grade.entry.submission.quiz.get(name)) for grade in grades]
        rows = [
            (who, code(said.text[:5000]), f"{len(set(said.met))} of {len(question.rubric)}")
            for who, said in given
            if said and said.text
        ]
        if rows:
            answers = table(["Learner", "Answer", "Points that they ticked"], rows)
            folds.append(folded(f"{question.asks} ({len(rows)})", answers))
    return stack(*folds) if folds else note("None.")
