"""Makes a contest: splits its text, scores the baselines and stores it all at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bot.contests import entering, exposure
from bot.contests.roster import name_key
from bot.contests.submission import BASELINES, Submission
from bot.progress import Progress
from bot.store import places
from bot.store.contests import audit, contests, entries
from bot.store.contests.contests import Contest
from bot.store.database import Db, Store
from bot.store.document import Document
from lm.errors import Refusal

CONTESTS_PER_SERVER = 100
DISCORD_FILE_BYTES = 10 << 20


class Material(NamedTuple):
    documents: Sequence[Document]
    tokenizer: str
    vocabulary: int
    practice: str = ""
    from_messages: bool = False

    @property
    def authors(self) -> set[int]:
        """The members whose erasure withdraws the text."""
        return {document.author_id for document in self.documents if document.author_id}


class Founded(NamedTuple):
    contest: Contest
    unit: str
    duplicates: int


def require_room(db: Db, server_id: int, name: str) -> None:
    present = contests.of_server(db, server_id)
    if any(name_key(contest.name) == name_key(name) for contest in present):
        raise Refusal(
            "This server has a contest of that name. Choose another, or `!contest delete` that one."
        )
    if len(present) >= CONTESTS_PER_SERVER:
        raise Refusal(f"This server has {CONTESTS_PER_SERVER} contests. Remove one with `!contest delete`.")


def found(store: Store, material: Material, actor: audit.Actor, progress: Progress, **values: Any) -> Founded:
    """`values` are the new Contest's name, places, times and rules."""
    from bot.contests.dataset import BOARDS
    from bot.contests.handout import handout
    from bot.contests.scoring import Scorer
    from bot.contests.splitting import split

    with store.write() as db:
        server_id = places.server_of(db, values["channel_id"]) or places.TERMINAL_SERVER
        secret = contests.secret(db, server_id)
    progress("Splitting the text", None)
    dataset, unit, duplicates, probes = split(
        material.documents, material.tokenizer, material.vocabulary, secret
    )
    files, packed, sizes = handout(dataset), dataset.pack(), dataset.sizes()
    if len(files) > DISCORD_FILE_BYTES and values["channel_id"] > 0:
        fitting = round(sizes["train"] / 0.8 * DISCORD_FILE_BYTES / len(files) * 0.95, -5)
        raise Refusal(
            f"The students' files would come to {len(files) / 2**20:.0f} MiB, and Discord carries 10. "
            f"Give about {fitting:,.0f} tokens of this text."
        )
    if exposure.in_other_contests(store, server_id, probes, files) and not material.practice:
        material = material._replace(practice="its text is also in another contest's data")
    progress("Scoring the baselines", None)
    scorer = Scorer(dataset)
    baselines = [Submission("baseline", board, name) for board in BOARDS for name in BASELINES]
    results = [scorer.score(baseline) for baseline in baselines]
    with store.write() as db:
        require_room(db, server_id, values["name"])
        if contests.opted_out(db, material.authors):
            raise Refusal("An author of this text has just opted out. Run the command again.")
        marks = {"practice": material.practice, "from_messages": material.from_messages}
        contest = contests.add(db, sizes=sizes, **marks, **values)
        contests.add_text(db, contest.id, probes, files, packed, material.authors)
        for (kind, board, label, _), result in zip(baselines, results, strict=True):
            entry = entries.add(db, contest.id, None, None, kind, board, label, "", contest.starts_at)
            entering.record(db, entry, result)
        audit.add(db, contest.id, actor, "created the contest")
    progress("Looking for the hidden text in this server's corpora", None)
    return Founded(exposure.reviewed(store, contest), unit, duplicates)
