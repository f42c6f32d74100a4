"""Text for contests, a class to play them, and ARPA files to enter."""

import io
import json
import math
import random
import zipfile
from functools import cache

from bot.commands.options import Upload
from bot.contests.dataset import Dataset
from bot.progress import no_progress
from bot.store.contests import contests
from lm import NgramModel


@cache
def sentences(count=1200, seed=0):
    """Lines from a second-order Markov chain, so that higher orders really predict better."""
    draw = random.Random(seed)
    words = [a + b + c for a in "bdkmt" for b in ("a", "ee", "o", "u") for c in ("l", "ng", "rp", "sh", "x")]
    lines = []
    for _ in range(count):
        line = [draw.choice(words[:20]), draw.choice(words)]
        for _ in range(draw.randint(6, 12)):
            context = line[-1] + line[-2][0]
            line.append(draw.choice(random.Random(context).sample(words, 3) * 9 + [draw.choice(words)]))
        lines.append(" ".join(line))
    return lines


class InlineExecutor:
    """Runs jobs' work on the job's own thread, which saves starting a process for each test."""

    def run(self, work, snapshot, progress, cancel):
        return work(snapshot, no_progress)

    def close(self):
        pass


class Course:
    """A teacher's channel. `course(7)` is the student with that id."""

    def __init__(self, teacher, folder):
        self.teacher, self.app, self._folder = teacher, teacher.app, folder

    def __call__(self, member_id, **changes):
        return self.teacher.member(member_id, **changes)

    def upload(self, content, name="entry.txt", from_message=False):
        path = self._folder / f"upload-{len(list(self._folder.iterdir()))}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Upload(name, lambda: path, from_message)

    def create(self, options="", name="cup", lines=None):
        text = self.upload("\n".join(lines or sentences()), "text.txt")
        return self.teacher(f"contest create {name} unit=whitespace {options}", text)

    @property
    def contest(self):
        with self.app.store.read() as db:
            return contests.every(db)[0]

    def files(self, line="contest data"):
        return unzipped(self.teacher(line).files[0].content)

    def hidden(self, test, board="models"):
        with self.app.store.read() as db:
            return Dataset.unpack(contests.text(db, self.contest.id, "dataset")).parts[board, test]

    def hidden_lines(self, test):
        corpus = self.hidden(test).corpus
        return [corpus.text(corpus.sentence(index).tolist()) for index in range(corpus.sentence_count)]

    def board(self, options=""):
        return {row["name"]: row for row in self.teacher(f"leaderboard {options}").data["rows"]}

    def grades(self):
        return {row["name"]: row for row in self.teacher("contest grades").data["rows"]}

    def predictions(self, words):
        """A file that predicts `words(prefix)` for every prefix."""
        rows = map(json.loads, self.files()["prefixes.jsonl"].splitlines())
        return "\n".join(json.dumps({"id": row["id"], "words": words(row["prefix"])}) for row in rows)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def arpa_of(train, order=3):
    file = io.BytesIO()
    NgramModel.fit(train.splitlines(), order, tokenizer="whitespace").save_arpa(file)
    return file.getvalue().decode()


def unigram_arpa(probabilities):
    lines = [f"{math.log10(p) if p else -99:.8f}\t{word}" for word, p in {"<s>": 0, **probabilities}.items()]
    return "\n".join(["\\data\\", f"ngram 1={len(lines)}", "", "\\1-grams:", *lines, "", "\\end\\", ""])
