import csv_parser
import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode("utf-8"))
        return str(path)

    return save


def test_header_lists_the_columns(saved):
    assert csv_parser.parse_header(saved("name,price\nTea,4\n")) == ["name", "price"]


def test_header_with_a_quoted_comma(saved):
    assert csv_parser.parse_header(saved('name,"price, net"\r\n')) == ["name", "price, net"]


def test_header_of_the_products_file():
    assert csv_parser.parse_header("products.csv") == ["name", "price", "note"]


def test_rows_are_dicts_of_strings(saved):
    rows = csv_parser.parse_rows(saved("name,price\nCafé,007\nTea,\n"))
    assert rows == [{"name": "Café", "price": "007"}, {"name": "Tea", "price": ""}]


def test_rows_with_commas_and_quotes(saved):
    rows = csv_parser.parse_rows(saved('a,b\n"x, y"," say ""hi"""'))
    assert rows == [{"a": "x, y", "b": ' say "hi"'}]


def test_rows_skip_empty_lines(saved):
    assert csv_parser.parse_rows(saved("a\r\n1\r\n\r\n2\r\n")) == [{"a": "1"}, {"a": "2"}]


def test_rows_of_the_products_file():
    rows = csv_parser.parse_rows("products.csv")
    assert rows[0]["name"] == "Green tea"


def test_rows_keep_a_quoted_line_break(saved):
    rows = csv_parser.parse_rows(saved('note\r\n"one\r\ntwo"\r\n'))
    assert rows == [{"note": "one\r\ntwo"}]


def test_sort_counts_a_blank_as_zero():
    rows = [{"price": "1"}, {"price": ""}, {"price": "-1"}]
    assert [row["price"] for row in csv_parser.sort_rows(rows, "price")] == ["-1", "", "1"]


def test_sort_is_by_value():
    rows = [{"size": "24"}, {"size": "4.50"}, {"size": "9.75"}]
    assert [row["size"] for row in csv_parser.sort_rows(rows, "size")] == ["4.50", "9.75", "24"]


def test_sort_changes_no_row():
    rows = [{"name": "b", "price": "2"}, {"name": "a", "price": "1"}]
    assert csv_parser.sort_rows(rows, "price")[0] == {"name": "a", "price": "1"}
    assert rows[0] == {"name": "b", "price": "2"}
