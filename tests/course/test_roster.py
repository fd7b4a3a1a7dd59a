import pytest
from support import DATA

import graphoid as gd
from graphoid.course.files import file_name
from graphoid.course.roster import read_roster

CANVAS, MOODLE = ((DATA / f"{n}.csv").read_text(encoding="utf-8") for n in ("canvas", "moodle"))


def ids(tmp_path, text, **options):
    (tmp_path / "r.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [student.id for student in read_roster(tmp_path / "r.csv", **options)]


@pytest.mark.parametrize(
    "text",
    [
        CANVAS,
        MOODLE,
        "\ufeff" + CANVAS.replace("\n", "\r\n") + ",,,,,\r\n",
        "sep=;\nStatistics, spring;;\n\n" + MOODLE.replace(",", ";"),
        MOODLE.replace(",", "\t"),
        MOODLE + "Total,,3006,,,,15.5\n",
        "ID,Student\n,Points Possible\n1001,a\n1002,b\n１００３,c\n",
        "1001\n\n 1002 \r\n1003",
        'Student ID\n1001.0\n\'1002\n="1003"\n',
    ],
)
def test_rosters_as_they_are_saved(tmp_path, text):
    assert ids(tmp_path, text) == ["1001", "1002", "1003"]


def test_other_columns_of_ids(tmp_path):
    assert ids(tmp_path, CANVAS, id_column="SIS Login ID") == ["alpha", "beta", "gamma"]
    unnumbered = MOODLE.replace("1001", "").replace("1002", "").replace("1003", "")
    assert ids(tmp_path, unnumbered)[0] == "alpha@example.org"
    assert ids(tmp_path, "007\n7\n") == ["007", "7"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CANVAS.replace("1003", "1001"), "1001 is in rows 3 and 5"),
        (CANVAS.replace("1002", ""), "row 4 .*Bêta.* has no ID"),
        ("ab\nAB\n", "rows 1 and 2"),
        ("id\n1.23457E+11\n", "damaged"),
        ("id\n1.000\n", "damaged"),
        ("id\n-\n", "damaged"),
        ("Nom;Matricule\nx;1\n", "--id-column"),
        (MOODLE.encode("cp1252"), "UTF-8"),
        ("", "no ids"),
    ],
)
def test_bad_rosters_name_their_cause(tmp_path, text, cause):
    with pytest.raises(gd.GraphoidError, match=cause):
        ids(tmp_path, text)


def test_file_names_stay_apart_and_inside_their_folder():
    names = ["../x", "..%2Fx", "a/b", "a\\b", "CON", ".", "é" * 300, "é" * 301, "a b"]
    safe = [*map(file_name, names)]
    assert len(set(safe)) == len(names) and safe[-1] == "a b"
    assert not any({"/", "\\"} & set(s) or s[0] == "." or len(s.encode()) > 200 for s in safe)
