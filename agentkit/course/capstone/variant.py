"""The CSV task with other names, columns, delimiter and data, and tests that no agent is shown."""

import random
from dataclasses import dataclass

BUGGY_KEY, RIGHT_KEY = "row[column] or 0", "float(row[column] or 0)"


@dataclass(frozen=True)
class Variant:
    module: str = "csv_parser"
    header: str = "parse_header"
    rows: str = "parse_rows"
    sort: str = "sort_rows"
    delimiter: str = ","
    label: str = "name"
    number: str = "price"
    seed: int = 0

    @property
    def file(self) -> str:
        return f"{self.module}.py"

    @property
    def test_file(self) -> str:
        return f"test_{self.module}.py"

    @property
    def options(self) -> str:
        return "" if self.delimiter == "," else f'delimiter="{self.delimiter}"'

    @property
    def goal(self) -> str:
        how = f'Open it with `encoding="utf-8-sig"` and `newline=""`, and pass `{self.options}`.'
        return (
            "Build a parser for a file of stock.\n"
            f"- `{self.header}(path)` returns the first row of the CSV file at `path`. {how}\n"
            f"- `{self.rows}(path)` returns the CSV file's rows, each a dict of strings. {how}\n"
            f"- `{self.sort}(rows, column)` returns the rows sorted by the numeric value of "
            "`row[column]`, where a blank counts as 0."
        )


def make_variant(seed: int) -> Variant:
    pick = random.Random(seed).choice
    return Variant(
        pick(["stock_file", "inventory", "ledger", "catalogue"]),
        pick(["column_names", "read_header", "list_fields"]),
        pick(["load_records", "read_items", "get_entries"]),
        pick(["order_by", "rank_items", "arrange"]),
        pick(";|:"),
        pick(["item", "product", "title"]),
        pick(["weight", "cost", "litres"]),
        seed,
    )


def reader(v: Variant, name: str, told: str) -> str:
    """One of the two reading functions, as right as the facts in `told` allow."""
    opening = 'encoding="utf-8-sig"' if "utf-8-sig" in told else 'encoding="utf-8"'
    if "newline=" in told:
        opening += ', newline=""'
    file = f"file, {v.options}" if v.options and v.options in told else "file"
    result = f"next(csv.reader({file}))" if name == v.header else f"list(csv.DictReader({file}))"
    return f"def {name}(path):\n    with open(path, {opening}) as file:\n        return {result}\n"


def sorter(v: Variant, key: str = RIGHT_KEY, first: str = "") -> str:
    """The sorting function, with the lines in `first` ahead of its own."""
    lines = [*first.splitlines(), f"return sorted(rows, key=lambda row: {key})"]
    return f"def {v.sort}(rows, column):\n" + "".join(f"    {line}\n" for line in lines)


def module(v: Variant, key: str) -> str:
    readers = [reader(v, name, v.goal) for name in (v.header, v.rows)]
    return "\n\n".join(["import csv\n", *readers, sorter(v, key)])


def columns(v: Variant, hidden: bool) -> list[tuple[list[str], list[str]]]:
    """Values to sort, each list with its right order. Sorting as text gets both wrong."""
    draw = random.Random(f"{v.seed}{hidden}").randint
    low, high = f"{draw(2, 9)}.{draw(10, 99)}", str(draw(10, 19) * (10 if hidden else 1))
    loss = str(-draw(2, 9) * (11 if hidden else 1))
    return [([high, "", loss], [loss, "", high]), ([high, low], [low, high])]


def tests(v: Variant, hidden: bool = False) -> str:
    d, word = v.delimiter, "Thé vert" if hidden else "Mug"
    text = f'\ufeff{v.label}{d}{v.number}\r\n"{word}{d} big"{d}007\r\n\r\n"a\r\nb"{d}\r\n'
    rows = [{v.label: f"{word}{d} big", v.number: "007"}, {v.label: "a\r\nb", v.number: ""}]
    save = f'    (tmp_path / "f.csv").write_bytes({text!r}.encode())\n'
    path = 'str(tmp_path / "f.csv")'
    sorting = [
        f"def test_{name}():\n"
        f"    rows = {v.module}.{v.sort}([{{{v.number!r}: n}} for n in {given}], {v.number!r})\n"
        f"    assert [row[{v.number!r}] for row in rows] == {ordered}\n"
        for name, (given, ordered) in zip(["blank", "by_value"], columns(v, hidden), strict=True)
    ]
    return "\n\n".join(
        [
            f"import {v.module}\n",
            f"def test_header(tmp_path):\n{save}"
            f"    assert {v.module}.{v.header}({path}) == {[v.label, v.number]}\n",
            f"def test_rows(tmp_path):\n{save}    assert {v.module}.{v.rows}({path}) == {rows}\n",
            *sorting,
        ]
    )
