import gzip
import os
import random
import tracemalloc

import pytest

from bot.corpora.readers import limits, read_path
from lm.errors import Refusal
from tests.support.exports import exported_message, exporter_json, zipped
from tests.support.reading import read

FILES = {
    "boats/part 10.txt": b"ten",
    "boats/part 2.txt.gz": gzip.compress(b"two"),
    "food/menu.csv": b"text,author\npie,owl\n",
    "food/photo.txt": b"\x89PNG\r\n\x1a\n\0\0",
    ".git/config": b"hidden",
    "__MACOSX/food/._menu.csv": b"\0\5",
}


def test_a_folder_and_its_zip_read_alike(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    fractions = []
    for reading in (
        read_path(tmp_path),
        read_path(zipped(FILES), name="a", progress=lambda text, fraction: fractions.append(fraction)),
    ):
        assert [(d.text, d.category, d.title) for d in reading] == [
            ("two", "boats", "part 2"),
            ("ten", "boats", "part 10"),
            ("pie", "food", "menu"),
        ]
        assert reading.skipped == {"files that are an image": 1}
    assert 0 <= min(fractions) < 0.5 < max(fractions) <= 1


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_in_a_folder_are_not_followed(tmp_path):
    (tmp_path / "a.txt").write_text("hello")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    reading = read_path(tmp_path)
    assert [document.text for document in reading] == ["hello"]
    assert reading.skipped == {"links and special files": 2}
    with pytest.raises(Refusal, match="pipe"):
        list(read_path(tmp_path / "pipe"))


def test_a_missing_file_and_a_broken_member_are_named(tmp_path):
    with pytest.raises(Refusal, match=r"gone\.txt.*No such file"):
        list(read_path(tmp_path / "gone.txt"))
    with pytest.raises(Refusal, match=r"b\.json.*cut short"):
        read(zipped({"a.txt": "fine", "b.json": '[{"text": "x"'}))
    with pytest.raises(Refusal, match="damaged or cut short"):
        read(gzip.compress(b"hello there")[:-5])


def test_an_archive_in_an_archive_is_not_opened():
    reading, _ = read(zipped({"a.txt": "hello", "b.zip": zipped({"c.txt": "inner"})}))
    assert reading.skipped == {"files that are an archive inside an archive": 1}


@pytest.mark.parametrize(
    ("limit", "content", "words"),
    [
        ("FILE_BYTES", b"hello " * 100, "Split it"),
        ("UNPACKED_BYTES", gzip.compress(b"hello\n" * 100), "unpacked"),
        ("UNPACKED_BYTES", zipped({"a": "hello\n" * 100}), "unpacked"),
        ("RATIO_FREE_BYTES", gzip.compress(b"a\n" * 500_000), "times its size"),
        ("RATIO_FREE_BYTES", zipped({"a": "a\n" * 500_000}), "times its size"),
        ("FILES", zipped({str(number): "a" for number in range(101)}), "files"),
        ("LINE_CHARACTERS", b"hello " * 100, "Line 1 is over"),
        ("LINE_CHARACTERS", b'[{"text": "' + b"hello " * 100_000 + b'"}]', "A record at line 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_refused_by_name(monkeypatch, limit, content, words):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(Refusal, match=words):
        read(content)


def test_memory_does_not_grow_with_the_file():
    def peak(count):
        content = exporter_json([exported_message(number, "we bake bread") for number in range(count)])
        tracemalloc.start()
        assert sum(1 for _ in read_path(content, name="a", allow_discord_exports=True)) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(12_000) < 1.3 * peak(3000)


SEEDS = [
    exporter_json([exported_message(number, "we bake") for number in range(3)]),
    b'author;date;text\r\nowl;01/02/2024 9:30 PM;"we\nbake"\r\nfox;2024-02-01;pies\r\n',
    b'{"text": "a b", "time": 1706779800, "author": {"id": 5}}\n{"text": "c", "label": [1]}\n',
    b"# Title\n\nSome **bold** text,\nwrapped here.\n\n```\ncode\n```\n",
    b"1\tone two three\n2\tfour five six\n3\tseven eight\n",
    zipped(FILES),
    gzip.compress(b"we bake bread\n" * 5, mtime=0),
]
SPLICES = [
    b'"',
    b",",
    b"\n",
    b"\t",
    b"[",
    b"{",
    b"}",
    b"\\",
    b"\0",
    b"\xff",
    b"null",
    b"9" * 30,
    b"1e999",
    b" ",
]


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damaged_files_give_clean_documents_or_a_refusal(seed):
    chance = random.Random(seed)
    for _ in range(int(os.environ.get("CHATTERGRAM_FUZZ_ROUNDS", "120"))):
        content = bytearray(SEEDS[seed])
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(content) + 1)
            splice = chance.choice([*SPLICES, b"", chance.randbytes(1), content[at // 2 : at]])
            content[at : at + chance.choice([0, 1, len(splice), 9])] = splice
        try:
            _, documents = read(bytes(content), allow_discord_exports=True, column=chance.choice([None, "2"]))
        except Refusal as refusal:
            assert "upload" in str(refusal).encode().decode()
            continue
        for document in documents:
            assert document.text == document.text.strip() != ""
            assert b"\0" not in "".join(field for field in document if isinstance(field, str)).encode()
            assert all(abs(field) < 1 << 63 for field in document if isinstance(field, int))
