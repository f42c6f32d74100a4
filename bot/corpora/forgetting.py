"""Takes text out for good: from the store, from memory and from the bytes on disk."""

import logging
import shutil
import time
from collections.abc import Sequence

from bot.corpora import importing
from bot.corpora.corpora import Corpora
from bot.store import compaction, listening, privacy, purging
from bot.store.database import Store

MODEL_GRACE_SECONDS = 23 * 3600  # How long a trained model may outlive a single deleted message.

log = logging.getLogger(__name__)


def erase_member(corpora: Corpora, member_id: int, patient: bool) -> int:
    """Returns the number of items erased. Only a `patient` caller waits for a large store to be rewritten."""
    with corpora.store.write() as db:
        count = privacy.erase(db, member_id)
    corpora.forget_withdrawn()
    wipe(corpora.store, patient)
    return count


def purge_channels(corpora: Corpora, channel_ids: Sequence[int], server_id: int | None = None) -> None:
    """Delete all data of these channels and, if one is given, of their server."""
    store = corpora.store
    with store.write() as db:
        for channel_id in channel_ids:
            purging.retire_sources(db, channel_id)
    importing.sweep(store)
    with store.write() as db:
        for channel_id in channel_ids:
            purging.delete_channel(db, channel_id)
        if server_id is not None:
            purging.delete_server(db, server_id)
    corpora.forget_withdrawn()
    wipe(store)


def wipe(store: Store, patient: bool = False) -> None:
    """Clear the disk of deleted text, if anything asked for that."""
    with store.read() as db:
        due, quick, room = compaction.is_due(db), compaction.is_quick(db), compaction.room_needed(db)
    if due and not ((quick or patient) and any(compaction.compact(store) for _ in range(3))):
        store.flush()
        if shutil.disk_usage(store.path.parent).free < room:
            log.warning("Erased text may linger on disk. Free %d MB to have the store rewritten.", room >> 20)


def expire(corpora: Corpora, training_seconds: float, now: float | None = None) -> None:
    """Apply each channel's retention period, and withdraw models that still know deleted messages."""
    store, now = corpora.store, now or time.time()
    with store.read() as db:
        states = listening.with_chat(db)
    for state in states:
        more = bool(state.retention_days)
        while more and state.source_id:
            with store.write() as db:
                more = listening.drop_some_before(db, state.source_id, state.oldest_kept_id(now))
            time.sleep(importing.PAUSE_SECONDS)
    with store.write() as db:
        listening.withdraw_outdated_models(db, now - MODEL_GRACE_SECONDS, training_seconds)
        if not corpora.learn_from_messages:
            listening.withdraw_models_of_messages(db)
