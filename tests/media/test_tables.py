import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seenit.errors import SeenitError
from seenit.tables import read_number, read_table, write_table

ROWS = [{"path": "a b.mp4", "query_start": "1"}, {"path": "é;x,y.mp4", "query_start": ""}]


def table(folder, text, *required):
    (folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(folder / "t.csv", *required)


@pytest.mark.parametrize(
    "text",
    [
        'path,query_start\na b.mp4,1\n"é;x,y.mp4"',
        '\ufeffPath;Query Start\r\na b.mp4;1\r\n"é;x,y.mp4";\r\n',
        "path\tquery-start\ra b.mp4\t1\ré;x,y.mp4\t\r",
        'sep=;\nMy clips, 2026\n\n;path;query_start;\n;a b.mp4;1;\n;;;\n;"é;x,y.mp4";;\n',
        ' path , query_start\n a b.mp4 , 1\npath,query_start\n "é;x,y.mp4",\n',
        "```csv\nquery_start|path\n1|a b.mp4\n|é;x,y.mp4\n```\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert table(tmp_path, text, "path") == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row has the columns path"),
        ("file,label\na,b", "no header row has the columns path"),
        ("path,label\na,b, or c", "line 2: there are more cells"),
        ("path,label\na,b\n,c", "line 3: path is empty"),
        ("path,Path\na,b", "two columns"),
        ('path,label\na,"b\nc,d\n', "quote"),
        ("path\né".encode("cp1252"), "save it as 'CSV UTF-8'"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(SeenitError, match=cause):
        table(tmp_path, text, "path")


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12,5", 12.5),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\xa0234,5", 1234.5),
        ("1e2", 100),
        ("\uff11\uff0e\uff15", 1.5),
    ],
)
def test_numbers(cell, number):
    assert read_number(cell) == number


@pytest.mark.parametrize("cell", ["1,234", "soon", ""])
def test_a_doubtful_number_is_refused(cell):
    with pytest.raises(ValueError, match=repr(cell)):
        read_number(cell)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@'\" \t\n,;a1"), max_size=5))
def test_written_text_is_no_formula_and_reads_back(tmp_path_factory, labels):
    file = io.StringIO(newline="")
    write_table(file, ["id", "label"], [(-1.5, label) for label in labels])
    for number, cell in list(csv.reader(io.StringIO(file.getvalue(), newline="")))[1:]:
        assert number == "-1.5"
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    rows = table(tmp_path_factory.getbasetemp(), file.getvalue(), "id", "label")
    assert [row["label"] for row in rows] == [label.strip() for label in labels]
