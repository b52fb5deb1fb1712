import csv

import pytest

from edged.evaluation.table import Table, write_table
from edged.records.errors import BadInput

COLUMNS = ("person", "name")
PEOPLE = [{"person": "007", "name": "Zoë Núñez"}, {"person": "p2", "name": "Lee, Kim"}]


def read_table(path, columns):
    return list(Table(path, columns).rows(columns))


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "people.csv"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "text",
    [
        'person,name\n007,Zoë Núñez\np2,"Lee, Kim"\n',
        '\ufeffperson,name\r\n007,Zoë Núñez\r\np2,"Lee, Kim"',
        "sep=;\rperson;name\r007;Zoë Núñez\rp2;Lee, Kim\r",
        "NAME\t Person \tfloor\nZoë Núñez\t007\t1\nLee, Kim\tp2\n",
        'Staff, "May\n,\n\n"person", "name",,\n\n 007 , Zoë Núñez,,\n,,\np2, "Lee, Kim",,,\n',
        'person,name\n007,Zoë Núñez\nperson,name\np2,"Lee, Kim"\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert [row.cells for row in read_table(saved(tmp_path, text), COLUMNS)] == PEOPLE


def test_rows_know_their_line_past_titles_gaps_and_long_cells(tmp_path):
    path = saved(tmp_path, 'Staff\nperson,name\n\np1,"two\nlines"\np2,b\n')
    assert [row.line for row in read_table(path, COLUMNS)] == [4, 6]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("\n", "utf-8", "empty"),
        ("person,nom\np1,a\n", "utf-8", "no column 'name'"),
        ("person,name,Name\n", "utf-8", "line 1: two columns"),
        ("person,name\np1,Lee, Kim\n", "utf-8", "line 2: more cells"),
        ("person,name,,\np1,Lee, Kim,\n", "utf-8", "line 2: more cells"),
        ('person,name\np1,a\np2,"b\np3,c\n', "utf-8", "line 3"),
        ("person,name\np1,Zoë\n", "cp1252", "CSV UTF-8"),
        ("person,name\np1,a\n", "utf-16", "CSV UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, encoding, message):
    with pytest.raises(BadInput, match=message):
        read_table(saved(tmp_path, text, encoding), COLUMNS)


def test_no_formula_hides_behind_a_semicolon(tmp_path):
    write_table(tmp_path / "t.csv", ["id"], [["a;@SUM(A1)"], ["a;b"]])
    assert (tmp_path / "t.csv").read_text().split() == ["id", "a;'@SUM(A1)", "a;b"]


def test_only_text_that_would_be_a_formula_is_changed(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1"]
    ordinary = ["p-17", "007", "-1", "O'Neil", "Lee, Kim", "a@b.example", "Zoë"]
    write_table(tmp_path / "t.csv", ["id", "score"], [(id_, -0.5) for id_ in formulas + ordinary])
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines()))
    assert [row["id"] for row in rows] == [f"'{each}" for each in formulas] + ordinary
    assert {row["score"] for row in rows} == {"-0.5"}
