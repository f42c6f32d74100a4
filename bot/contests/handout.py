"""The files that students get."""

import io
import json
import zipfile
from importlib import resources
from itertools import pairwise

from bot.contests.dataset import TESTS, Dataset
from lm.text import Corpus


def handout(dataset: Dataset) -> bytes:
    """A zip. Of the hidden parts it holds the prefixes alone."""
    files = {
        "train.txt": _sentences(dataset.train),
        "dev.txt": _sentences(dataset.parts["models", "dev"].corpus),
        "vocabulary.txt": "".join(f"{word}\n" for word in dataset.vocabulary.words),
        "prefixes.jsonl": _prefixes(dataset),
        "starter.py": resources.files(__package__).joinpath("starter.py").read_text("utf-8"),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def _sentences(corpus: Corpus) -> str:
    tokens, offsets = corpus.vocabulary.decode(corpus.ids.tolist()), corpus.sentence_offsets.tolist()
    return "".join(" ".join(tokens[start:end]) + "\n" for start, end in pairwise(offsets))


def _prefixes(dataset: Dataset) -> str:
    rows = {}
    for test in TESTS:
        part = dataset.parts["predictions", test]
        for index, number in enumerate(part.numbers.tolist()):
            prefix = " ".join(["<s>", *dataset.vocabulary.decode(part.before(index).tolist())])
            answer = {"answer": dataset.vocabulary[part.answers[index]]} if test == "dev" else {}
            rows[number] = {"id": number, "prefix": prefix, **answer}
    return "".join(json.dumps(rows[number], ensure_ascii=False) + "\n" for number in sorted(rows))
