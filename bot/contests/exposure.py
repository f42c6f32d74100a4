"""Whether students can reach a contest's hidden text through the bot's corpora."""

import string
from collections.abc import Iterable
from itertools import islice

from bot.store import documents, sources
from bot.store.contests import audit, contests
from bot.store.contests.contests import Contest
from bot.store.database import Store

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
    """The contest, made a practice one if a source that has not been searched yet holds its text."""
    with store.read() as db:
        unsearched = [] if contest.practice else contests.unsearched_sources(db, contest)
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


def _found(probes: list[bytes], texts: Iterable[str]) -> int:
    missing, rest = probes, iter(texts)
    while missing and (batch := list(islice(rest, DOCUMENTS_PER_SEARCH))):
        haystack = letters("".join(batch))
        missing = [probe for probe in missing if probe not in haystack]
    return len(probes) - len(missing)
