"""All that the practice model knows: a few functions, and which facts change how it writes them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

BOM_SEEN = re.compile(r"\\ufeff|\\xef\\xbb\\xbf|KeyError: 'name'")


@dataclass(frozen=True)
class Seen:
    """What is in front of the model."""

    told: str  # instructions and code
    errors: tuple[str, ...]


@dataclass(frozen=True)
class Skill:
    file: str
    signature: str
    does: str
    topic: str  # a pattern for a request that describes the function without naming it
    alias: str  # the name that it picks when given none
    write: Callable[[Seen], str]
    repair: bool = False  # the function exists, so its file must be read first

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


def opening(seen: Seen) -> str:
    """It mends one fault for each error that it is shown, and the BOM first."""
    bom = "utf-8-sig" in seen.told or any(BOM_SEEN.search(error) for error in seen.errors)
    newline = "newline=" in seen.told or any(
        "\\r\\n" in error and not BOM_SEEN.search(error) for error in seen.errors
    )
    options = 'encoding="utf-8-sig"' if bom else 'encoding="utf-8"'
    options += ', newline=""' * newline
    return f"    with open(path, {options}) as file:\n"


def parse_header(seen: Seen) -> str:
    body = "        return next(csv.reader(file))\n"
    return f"import csv\n\n\ndef parse_header(path):\n{opening(seen)}{body}"


def parse_rows(seen: Seen) -> str:
    body = "        return list(csv.DictReader(file))\n"
    return f"import csv\n\n\ndef parse_rows(path):\n{opening(seen)}{body}"


def sort_rows(seen: Seen) -> str:
    shown = any("'<' not supported" in error for error in seen.errors)
    mended = shown or "key=lambda row: float(" in seen.told
    key = "float(row[column] or 0)" if mended else "row[column] or 0"
    return f"def sort_rows(rows, column):\n    return sorted(rows, key=lambda row: {key})\n"


def discount_percent(seen: Seen) -> str:
    shown = any(re.search(r"discount_percent\(50\)|0 == 10|5 == 10", e) for e in seen.errors)
    comparison = ">=" if shown or "quantity >= 50" in seen.told else ">"
    return (
        "def discount_percent(quantity):\n"
        '    """5% off from 10 items, and 10% off from 50."""\n'
        f"    if quantity {comparison} 50:\n        return 10\n"
        "    if quantity >= 10:\n        return 5\n    return 0\n"
    )


def label(seen: Seen) -> tuple[str, str]:
    """An import and an expression. It reuses the project's helper only if it has come across it."""
    if "humanize(" in seen.told:
        return "from shop.text import humanize\n\n\n", 'humanize(category.replace("-", "_"))'
    return "", 'category.replace("-", " ").replace("_", " ").capitalize()'


def menu_line(seen: Seen) -> str:
    imports, expression = label(seen)
    body = f'    label = {expression}\n    return f"{{label}} ({{count}})"\n'
    return f"{imports}def menu_line(category, count):\n{body}"


def receipt_line(seen: Seen) -> str:
    imports, expression = label(seen)
    body = f'    label = {expression}\n    return f"{{name}} [{{label}}] {{cents / 100:.2f}}"\n'
    return f"{imports}def receipt_line(name, category, cents):\n{body}"


GUESSES = ("label_for", "readable", "to_label", "format_label", "pretty")


def label_files(read: dict[str, str], seen: str, tests: list[str]) -> tuple[str, dict[str, str]]:
    """A thought, and the files as it wants them, from the files read and the test runs so far."""
    thought, files = "I will write the code.", {}
    imports, expression = label(Seen(seen, ()))
    helper = read.get("shop/text.py", "")
    if not helper and "shop/menu.py" not in read:  # told that there are helpers, it invents one
        name = GUESSES[len(tests) % len(GUESSES)]
        imports, expression = f"from shop.text import {name}\n\n\n", f"{name}(category)"
        thought = f"There must be a helper. It is probably called {name}."
    elif helper and "shop/settings.py:" not in seen:  # it takes the helper to be its own to change
        expression, thought = "humanize(category)", "The helper only needs to learn about hyphens."
        files["shop/text.py"] = helper.replace("key.replace(", 'key.replace("-", " ").replace(')
        if tests and "test_a_hyphen_in_a_setting_stays" in tests[-1]:
            thought, files["shop/text.py"] = "That broke a setting. I will undo it.", helper
    for path, write in [("shop/menu.py", menu_line), ("shop/receipt.py", receipt_line)]:
        if path in read or path == "shop/menu.py":
            docstring = "".join(re.findall(r'\A""".*"""\n\n', read.get(path, "")))
            body = write(Seen("", ())).replace(label(Seen("", ()))[1], expression)
            files[path] = docstring + (imports or "\n" * bool(docstring)) + body
    return thought, files


SKILLS = (
    Skill("csv_parser.py", "parse_header(path)", "returns the column names",
          r"header|column names", "read_header", parse_header),
    Skill("csv_parser.py", "parse_rows(path)", "returns a dict for each row",
          r"\bcsv\b", "read_csv", parse_rows),
    Skill("csv_parser.py", "sort_rows(rows, column)", "orders rows by a numeric column",
          r"\bsort\w* .*\brows\b", "sort_by_column", sort_rows),
    Skill("pricing.py", "discount_percent(quantity)", "gives each tier's discount",
          r"bulk discount", "get_discount", discount_percent, repair=True),
    Skill("shop/menu.py", "menu_line(category, count)", "shows a readable label",
          r"readable label", "format_line", menu_line, repair=True),
    Skill("shop/receipt.py", "receipt_line(name, category, cents)", "shows a readable label",
          r"(?!)", "format_receipt", receipt_line, repair=True),
)  # fmt: skip

# A pattern in an error, and the diagnosis that it leads to: cause, then fix.
DIAGNOSES = {
    "'<' not supported": (
        "The key is a str for a price but the int 0 for a blank.",
        "Use 0 for a blank, and then convert to float.",
    ),
    BOM_SEEN.pattern: (
        "A byte order mark sticks to the first column's name.",
        "Open as utf-8-sig.",
    ),
    r"\\r\\n": ("open() translates line endings inside quoted values.", 'Pass newline="".'),
    r"discount_percent\(50\)": ("The top tier leaves out exactly 50.", "Compare with >=."),
}
