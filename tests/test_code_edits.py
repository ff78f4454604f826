"""A reply's function, merged into a file, does what it did in the reply and breaks no other."""

import itertools

import pytest

from agentkit.code_edits import merge
from agentkit.reflection import replace_function

# An import, and an expression that works only with that very import.
IMPORTS = [
    ("import datetime", "datetime.timedelta(1).days"),
    ("from datetime import datetime", "datetime(2020, 1, 2).day"),
    ("from datetime import datetime, timedelta", "(datetime(2020, 1, 2) + timedelta(1)).day"),
    ("import math as datetime", "datetime.floor(4.5)"),
    ("from posixpath import join", "join('a', 'b')"),
    ("from shlex import join", "join(['a b'])"),
    ("import xml.dom", "xml.dom.__name__"),
    ("import xml.sax", "xml.sax.__name__"),
]


def loaded(source):
    exec(source, names := {})
    return names


@pytest.mark.parametrize(("ours", "theirs"), list(itertools.product(IMPORTS, repeat=2)))
def test_both_imports_keep_their_meaning(ours, theirs):
    source = f"{ours[0]}\n\n\ndef kept():\n    return {ours[1]}\n\n\ndef f():\n    pass\n"
    reply = (
        f"{theirs[0]}\nFIRST = {theirs[1]}\ndef f():\n    return 'é', FIRST, {theirs[1]}  # why\n"
    )
    merged = merge(source, "f", reply, replace_function)
    assert loaded(merged)["f"]() == loaded(reply)["f"]()
    assert loaded(merged)["kept"]() == loaded(source)["kept"]()
    assert "# why" in merged and merged.count("import ") == len({ours[0], theirs[0]}) - (
        theirs[0] != ours[0] and ours[0].startswith(theirs[0])
    )
    assert merge(merged, "f", reply, replace_function) == merged


def test_a_local_name_is_not_renamed_with_the_import():
    source = "from datetime import datetime\n"
    reply = "import datetime\ndef g(datetime):\n    return datetime\ndef f():\n    return g(datetime=datetime.MINYEAR)\n"
    assert loaded(merge(source, "f", reply, replace_function))["f"]() == 1


def test_a_function_of_the_file_is_neither_shadowed_nor_imported_from_itself():
    source = "def mean(x):\n    return 'ours'\n"
    for line, expected in [("from statistics import mean", 2), ("from calc import mean", "ours")]:
        names = loaded(
            merge(source, "f", f"{line}\ndef f():\n    return mean([1, 3])\n", replace_function)
        )
        assert (names["f"](), names["mean"]([])) == (expected, "ours")
