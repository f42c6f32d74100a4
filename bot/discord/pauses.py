"""Keeps the interpreter's own pauses short in the long-running process."""

import gc
import os
import time
from typing import Any

THAW_SECONDS = 6 * 3600


def shorten_pauses() -> None:
    """A full garbage collection walks every cached vocabulary, which takes a second. So what survives one is
    frozen out of the next ones, and thawed a few times a day in case some of it has become a dead cycle."""
    thawed_at = time.monotonic()

    def after_collection(phase: str, info: dict[str, Any]) -> None:
        nonlocal thawed_at
        if phase != "stop" or info["generation"] < 2:
            return
        if time.monotonic() - thawed_at < THAW_SECONDS:
            gc.freeze()
        else:
            thawed_at = time.monotonic()
            gc.unfreeze()

    # Commands already run side by side, and a BLAS pool spins on the cores that they need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.collect()
    gc.freeze()
    gc.collect()  # The collector now counts few long-lived objects, so it collects early and often.
    gc.set_threshold(*gc.get_threshold()[:2], 2)  # More full collections, each with less to walk.
    gc.callbacks.append(after_collection)
