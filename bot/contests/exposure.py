"""Whether students can reach a contest's hidden text through the bot's corpora or other contests."""

import io
import string
import time
import zipfile
from collections.abc import Iterable
from itertools import islice

from bot.contests import schedule
from bot.store import documents, sources
from bot.store.contests import audit, contests
from bot.store.contests.contests import Contest
from bot.store.database import Store
from lm.errors import Refusal

PROBES = 40
PROBE_BYTES = 40
SHORTEST_PROBE = 16
EXPOSED_SHARE = 0.1  # Of the probes. Fewer may be stock phrases.
DOCUMENTS_PER_SEARCH = 20_000

_SKIPPED = (string.punctuation + string.whitespace + "“”‘’—–").encode()


def letters(text: str) -> bytes:
    """What is left of a text whatever its letter case, spacing, punctuation and tokenisation."""
    return text.lower().encode("utf-8", "replace").translate(None, _SKIPPED)


def probes_of(sentences: Iterable[str]) -> bytes:
    """Runs from all over a hidden text, one a line."""
    runs = [letters(sentence)[:PROBE_BYTES] for sentence in sentences]
    long = [run for run in runs if len(run) == PROBE_BYTES]
    chosen = long if len(long) * 4 >= len(runs) else [run for run in runs if len(run) >= SHORTEST_PROBE]
    return b"\n".join(chosen[:: len(chosen) // PROBES + 1])


def reviewed(store: Store, contest: Contest) -> Contest:
    """The contest, made a practice one if a source that has not been searched yet holds its text.

    A source that came after the end helped nobody."""
    end = schedule.last_deadline(contest)
    with store.read() as db:
        unsearched = [] if contest.practice else contests.unsearched_sources(db, contest, end)
        probes = (contests.text(db, contest.id, "probes") or b"").split() if unsearched else []
    for source_id in unsearched:
        with store.read() as db:
            source = sources.get(db, source_id)
            found = _found(probes, (document.text for document in documents.of_source(db, source_id)))
        with store.write() as db:
            if not (source and found > EXPOSED_SHARE * len(probes)):
                contests.mark_searched(db, contest.id, source_id)
            elif (current := contests.get(db, contest.id)) and not current.practice:
                # The source's name would tell students where to look.
                reason = "its text is also in " + ("the library" if source.kind == "library" else "a corpus")
                contests.update(db, contest.id, practice=reason)
                audit.add(db, contest.id, audit.BOT, "marked it as practice", f"{source.name} holds its text")
                return contest._replace(practice=reason)
            else:
                return current or contest
    return contest


def in_other_contests(store: Store, server_id: int, probes: bytes, handout: bytes) -> bool:
    """Whether another contest hands out a new one's hidden text. The reverse is refused while that one runs.

    The same text always hides the same part, but a longer one may be split by another unit."""
    with store.read() as db:
        others = contests.of_server(db, server_id)
    exposed = False
    for other in others:
        with store.read() as db:
            its_probes, its_handout = (contests.text(db, other.id, part) for part in ("probes", "handout"))
        if not its_handout:
            continue
        is_at_stake = not (other.practice or schedule.is_over(other, time.time()))
        if is_at_stake and _hands_out(handout, its_probes or b""):
            raise Refusal(
                "This contest's training text would hold hidden text of another that is still running here. "
                "Give another text, or first end that one with `!contest close` or `!contest delete`."
            )
        exposed = exposed or _hands_out(its_handout, probes)
    return exposed


def _hands_out(handout: bytes, probes: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(handout)) as archive:
        texts = [archive.read(name).decode() for name in ("train.txt", "dev.txt")]
    return _found(probes.split(), texts) > EXPOSED_SHARE * len(probes.split())


def _found(probes: list[bytes], texts: Iterable[str]) -> int:
    missing, rest = probes, iter(texts)
    while missing and (batch := list(islice(rest, DOCUMENTS_PER_SEARCH))):
        haystack = letters("".join(batch))
        missing = [probe for probe in missing if probe not in haystack]
    return len(probes) - len(missing)
