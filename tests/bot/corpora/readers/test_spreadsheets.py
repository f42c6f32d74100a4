"""Tables with no usual column name, and files with a damaged byte."""

import csv
import io

import pytest

from tests.support.reading import read, texts

ANSWERS = [f"We baked {n} loaves{', then we rested' * (n % 2)} on that “long” day." for n in range(12)]
QUESTION = "In your own words, what did you learn about language models this week? (2-3 sentences)"


def saved(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("name", ["answers.csv", "upload"])
@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "time", ["1/13/2024 10:{:02}:00", "2024/01/13 10:{:02}:00 AM GMT+1", "13.01.2024 10:{:02}"]
)
def test_a_form_whose_headings_are_questions_gives_its_answers_alone(name, separator, time):
    rows = [[time.format(n), f"student{n}@example.org", answer] for n, answer in enumerate(ANSWERS)]
    content = saved([["Timestamp", "Email Address", QUESTION], *rows], delimiter=separator)
    assert texts(content, name) == ANSWERS


@pytest.mark.parametrize("header", [[], [["Antwort"]]])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_one_column_loses_its_quotes_and_its_heading(header, quoting):
    assert texts(saved([*header, *([answer] for answer in ANSWERS)], quoting=quoting), "a.csv") == ANSWERS


@pytest.mark.parametrize(("header", "name"), [([], "a.csv"), ([["Student", "Essay"]], "upload")])
def test_quoted_separators_tell_a_table_from_prose(header, name):
    assert texts(saved([*header, *(["Ann Lee", answer] for answer in ANSWERS)]), name) == ANSWERS


def test_a_file_that_mixes_encodings_says_so():
    reading, _ = read("Él llegó. Ñandú corrió.\n".encode() * 30 + b"cut \xe2\x80 x\n")
    assert "encoding is unclear" in reading.notes[0]


@pytest.mark.parametrize(
    "verse",
    [
        "We bake the bread at dawn,--\nWe sail the boat at noon,--\nWe mend the nets at dusk,--",
        "He lit the stove\nWith steady hands, with patient care\nAnd set the many loaves to rise,",
    ],
)
def test_a_few_lines_that_end_in_commas_are_no_table(verse):
    assert "\n".join(texts(verse)) == verse
