import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.corpora.readers.json_stream import JsonStream
from bot.corpora.readers.rows import split_rows
from bot.store.document import Document
from lm.errors import Refusal
from tests.support.reading import read, texts

ROWS = [
    ["Author", "Date", "Text", "Category"],
    ["Zoë", "2024-02-01T09:30:00Z", 'we bake, they say "bread"; daily', "food"],
    ["Owl", "2024-02-25", "two\nlines | here", "boats"],
]
DOCUMENTS = [
    Document(ROWS[1][2], None, "Zoë", 1706779800, None, "food", "upload"),
    Document(ROWS[2][2], None, "Owl", 1708819200, None, "boats", "upload"),
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", [[], [["Our chat, spring"], []], [["Report", "", "", ""], [""] * 4]])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_however_it_is_saved(separator, above, encoding):
    rows = [*above, *ROWS[:2], [], [""] * 4, ROWS[2]]
    assert read(table(rows, delimiter=separator).encode(encoding))[1] == DOCUMENTS


@pytest.mark.parametrize(
    "content",
    [
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=4, ensure_ascii=False).encode("utf-16"),
        json.dumps({"tags": ["a"], "count": 2, "rows": RECORDS}),
        json.dumps({"data": {"posts": RECORDS}}),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
)
def test_json_reads_the_same_however_it_is_saved(content):
    assert read(content)[1] == DOCUMENTS


def test_a_bad_json_line_is_skipped_and_reported():
    reading, documents = read(f"{json.dumps(RECORDS[0])}\n{{oops\n{json.dumps(RECORDS[1])}")
    assert documents == DOCUMENTS
    assert reading.skipped == {"lines that are not JSON": 1}
    assert "Line 2" in reading.notes[0]


def test_the_column_is_chosen_by_name_or_number_and_never_guessed_between_equals():
    content = "english,french\nwe bake bread today,nous faisons du pain\nthe sea is calm,la mer est calme\n"
    with pytest.raises(Refusal, match=r"column=.*english, french"):
        read(content, "pairs.csv")
    for column in ("French", "2"):
        assert texts(content, column=column) == ["nous faisons du pain", "la mer est calme"]
    with pytest.raises(Refusal, match="no column “german”"):
        read(content, column="german")


def test_the_only_column_of_sentences_is_the_text():
    assert texts("n,remark\n1,we bake bread\n2,we bake pies\n") == ["we bake bread", "we bake pies"]


def test_a_table_without_a_header_loses_no_row():
    _, documents = read("".join(f"we bake loaf number {n}\t{'ab'[n % 2]}\n" for n in range(6)))
    assert [document.category for document in documents] == list("ababab")


def test_one_column_keeps_its_commas():
    assert texts('text\nwell, yes\n"two\nlines"\n') == ["well, yes", "two\nlines"]


def test_quotes_and_commas_typed_by_hand_lose_nothing():
    content = 'author,text\na,"soup" is fine\nb,well, 1,000 times\nc,"never closed\nd,last\n'
    assert texts(content) == ['"soup" is fine', "well, 1,000 times", '"never closed', "last"]


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["2024-02-01 10:30:00+01:00"], 1706779800),
        (["1706779800"], 1706779800),
        (["1706779800000"], 1706779800),
        (["01/02/2024 09:30", "25/02/2024"], 1706779800),
        (["2/1/2024 9:30 AM", "2/25/2024"], 1706779800),
        (["01.02.2024 09:30"], 1706779800),
        (["01-Feb-24 09:30 PM"], 1706823000),
        (["February 1, 2024"], 1706745600),
        (["2024/02/01"], 1706745600),
        (["01/02/2024"], None),
        (["March 3"], None),
    ],
)
def test_dates_are_read_but_never_guessed(dates, first):
    reading, documents = read(table([["text", "date"], *(["hello", date] for date in dates)]))
    assert documents[0].time == first
    assert bool(reading.notes) == (first is None)


def test_json_that_is_cut_short_or_too_deep_is_refused():
    with pytest.raises(Refusal, match=r"line \d+: the file is cut short"):
        read(json.dumps(RECORDS, indent=1)[:-20])
    with pytest.raises(Refusal, match="nests"):
        read('[{"text": ' + "[" * 100_000)


def test_a_lone_surrogate_is_dropped():
    assert texts(r'[{"text": "cut \ud83d"}]') == ["cut"]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.lists(values), st.integers(1, 90), st.sampled_from([None, 2]))
def test_streamed_json_equals_the_standard_parsers_at_any_chunk_size(items, size, indent):
    content = json.dumps({"before": {"a": [1]}, "messages": items, "after": 1}, indent=indent)
    chunks = (content[at : at + size] for at in range(0, len(content), size))
    assert list(JsonStream(chunks).records()) == items


@given(st.lists(st.lists(st.text('ab,"\n;').map(str.strip), min_size=2)))
def test_rows_equal_what_the_standard_writer_wrote(rows):
    assert list(split_rows(table(rows, lineterminator="\n").split("\n")[:-1], ",")) == rows


def test_data_pasted_with_a_fence_or_a_comment_is_still_data():
    for content in (f"```csv\n{table(ROWS)}```\n", f"// saved today\n{json.dumps(RECORDS)}"):
        assert read(content)[1] == DOCUMENTS
    with pytest.raises(Refusal, match="JSON with its start missing"):
        read("My export\n" + json.dumps(RECORDS, indent=1))


def test_every_list_of_records_in_an_object_is_read():
    parts = {"train": [{"text": "we bake"}], "labels": ["yes", "no"], "test": [{"text": "we sail"}]}
    assert texts(json.dumps(parts)) == ["we bake", "we sail"]
